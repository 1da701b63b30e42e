#pragma once

// Included first by each header that needs Linux. A missing file stops the compiler.
#ifndef __linux__
#error \
    "Processes, ExternalProgram and PEST cases need Linux; elsewhere, run the model in-process on Serial or Threads."
#include <artesian/stopped after the error above>
#endif
