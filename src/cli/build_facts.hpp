#pragma once

namespace plait::cli {

/// "unknown" for a build outside a git checkout.
const char* built_commit();
const char* built_back_ends();

}  // namespace plait::cli
