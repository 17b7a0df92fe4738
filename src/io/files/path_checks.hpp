#pragma once
// Checks on a run's paths, made before any work. Empty paths are ignored.

#include <span>
#include <string>
#include <vector>

namespace plait::files {

/// Throws if an output is also an input, an input's index, or another output.
void require_no_overwrite(std::span<const std::string> inputs, std::span<const std::string> outputs);

/// Throws if an input cannot be opened, if two are one pipe, or if an output cannot be made.
void require_usable(std::span<const std::string> inputs, std::span<const std::string> outputs);

/// Standard input ("-"), or another stream that can be read only once.
bool is_pipe(const std::string& path);

/// A pipe, a device, or a descriptor of this process. Such a path cannot have an index beside it.
bool is_stream(const std::string& path);

bool is_url(const std::string& path);
bool exists(const std::string& path);

/// The names that an index may have: each of `endings` after the path, and in place of its extension.
std::vector<std::string> index_names(const std::string& path, const std::vector<const char*>& endings);

}  // namespace plait::files
