// The only file that a new commit alone makes the build compile again.

#include "src/cli/build_facts.hpp"

namespace plait::cli {

const char* built_commit() { return PLAIT_COMMIT; }
const char* built_back_ends() { return PLAIT_BACK_ENDS; }

}  // namespace plait::cli
