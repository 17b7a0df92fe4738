#pragma once
// The settings as a line of a VCF header. docs/recall.md gives the format; every later release must read it.

#include <set>
#include <span>
#include <string>

#include "src/options/call_settings.hpp"

namespace plait::options {

std::string settings_header_line(const CallSettings& settings);

/// Takes all settings except those in `keep` from the header of the file `path`. If the header has no settings line,
/// they are inferred from its command line, GQ bands and field definitions.
void read_settings(const std::string& path, std::span<const std::string> header, const std::set<std::string>& keep,
                   CallSettings& settings);

}  // namespace plait::options
