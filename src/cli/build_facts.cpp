// This file is separate so that a new commit recompiles nothing else.

#include "src/cli/build_facts.hpp"

namespace plait::cli {

const char* built_commit() { return PLAIT_COMMIT; }
const char* built_back_ends() { return PLAIT_BACK_ENDS; }

}  // namespace plait::cli
