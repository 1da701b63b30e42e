#pragma once

#include <locale>
#include <sstream>

#include <artesian/support/error.hpp>

namespace artesian::detail {

std::string join_parts(std::initializer_list<MessagePart> parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  for (const MessagePart& part : parts) part.print(text);
  return text.str();
}

void throw_error(std::initializer_list<MessagePart> parts) { throw Error{join_parts(parts)}; }

}  // namespace artesian::detail
