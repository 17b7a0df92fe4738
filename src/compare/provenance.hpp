#pragma once
// What a filed report says about when, with what and from what it was made.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plait/compare.hpp"

namespace plait::compare {

struct InputFile {
  std::string role;  ///< such as "truth"
  std::string path;
  std::optional<std::string> md5;  ///< missing for a pipe or a URL
};

struct Provenance {
  std::string date;  ///< ISO 8601, in UTC
  std::string htslib;
  std::vector<InputFile> inputs;
};

/// The files that a comparison reads, without checksums. `strata` are those of the table and of the request.
std::vector<InputFile> input_files(const CompareRequest& request, std::span<const StratumFile> strata);

/// Reads each file through for its checksum.
Provenance provenance_of(std::vector<InputFile> inputs);

/// The programs and versions that the `##` lines of a VCF header name.
std::vector<std::string> programs_in(std::span<const std::string> meta_lines);

}  // namespace plait::compare
