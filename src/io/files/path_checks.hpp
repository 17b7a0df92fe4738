#pragma once
// What can be told from a run's paths, before any work. Empty paths are passed over.

#include <span>
#include <string>

namespace plait::files {

/// Throws if an output is also an input, an input's index, or another output.
void refuse_to_overwrite(std::span<const std::string> inputs, std::span<const std::string> outputs);

/// Throws if an input cannot be opened, if two are one pipe, or if an output cannot be made.
void require_usable(std::span<const std::string> inputs, std::span<const std::string> outputs);

/// Standard input ("-"), or another stream that can be read only once.
bool is_pipe(const std::string& path);

/// A pipe, a device, or a descriptor of this process: no other file can lie beside it.
bool is_stream(const std::string& path);

bool is_url(const std::string& path);

}  // namespace plait::files
