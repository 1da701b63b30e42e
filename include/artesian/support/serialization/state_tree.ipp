#pragma once

#include <utility>

#include <artesian/support/serialization/state_tree.hpp>

namespace artesian::detail {

StateNode StateNode::make_positional(BinaryReader values) {
  StateNode node;
  node.is_positional_ = true;
  node.byte_count_ = values.remaining();
  node.reader_ = std::move(values);
  return node;
}

StateNode StateNode::read(BinaryReader& contents) {
  StateNode root;
  root.read_index(contents, 0);
  root.read_values(contents);
  contents.finish();
  return root;
}

void StateNode::save(const std::filesystem::path& path, const BinaryFormat& format) const {
  BinaryWriter index;
  std::vector<std::string_view> values;
  write_index(index, values);
  index.save(path, format, values);
}

void StateNode::begin_reading(const std::string& source) {
  byte_count_ = writer_.bytes().size();
  reader_.emplace(std::exchange(writer_, {}).bytes(), source);
  for (StateNode& child : children_) {
    child.begin_reading(source);
    byte_count_ += child.byte_count_;
  }
}

StateNode* StateNode::find_child(std::string_view name) {
  if (is_positional_) return this;
  for (StateNode& child : children_) {
    if (child.name_ == name) return &child;
  }
  return nullptr;
}

StateNode& StateNode::get_or_add_child(std::string_view name) {
  StateNode* child = find_child(name);
  return child != nullptr ? *child : children_.emplace_back(std::string{name});
}

void StateNode::write_index(BinaryWriter& index, std::vector<std::string_view>& values) const {
  index.write(name_);
  index.write(version_);
  const std::string_view written = writer_.bytes();
  std::uint64_t size = written.size();
  std::size_t start = 0;
  for (const auto& [offset, bytes] : borrowed_) {
    values.push_back(written.substr(start, offset - start));
    values.push_back(bytes);
    size += bytes.size();
    start = offset;
  }
  values.push_back(written.substr(start));
  index.write(size);
  index.write(std::uint64_t{children_.size()});
  for (const StateNode& child : children_) child.write_index(index, values);
}

void StateNode::read_index(BinaryReader& contents, int depth) {
  constexpr int max_depth = 64;
  contents.require(depth < max_depth, "its fields are nested too deeply");
  name_ = contents.read<std::string>();
  version_ = contents.read<std::uint32_t>();
  byte_count_ = contents.read<std::uint64_t>();
  for (auto count = contents.read<std::uint64_t>(); count > 0; --count)
    children_.emplace_back().read_index(contents, depth + 1);
}

void StateNode::read_values(BinaryReader& contents) {
  reader_.emplace(std::string{contents.read_bytes(byte_count_)}, contents.source());
  for (StateNode& child : children_) {
    child.read_values(contents);
    byte_count_ += child.byte_count_;
  }
}

}  // namespace artesian::detail
