#pragma once
// Calling variants from a program. docs/library.md has an example.

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "plait/error.hpp"

namespace plait {

struct CallRequest {
  std::string reference;
  std::vector<std::string> reads;
  /// As for -L; everything if there are none.
  std::vector<std::string> regions;
  /// Any other options of `plait call`, by their long names without the dashes. A flag is "true" or "false".
  std::vector<std::pair<std::string, std::string>> options;
  /// For the headers of the files that the options ask for.
  std::string command_line;
};

/// A record of the VCF.
struct CallRecord {
  std::string contig;
  std::int64_t position = 0;         ///< POS, which counts from 1
  std::vector<std::string> alleles;  ///< REF, then the ALTs
  double quality = 0;
  bool passes = false;
  std::vector<std::string> genotypes;  ///< GT of each sample, in the order of their names
  std::string line;                    ///< all of it, without a line ending
};

struct CallSummary {
  std::vector<std::string> samples;  ///< sorted
  std::uint64_t reads = 0;
  std::uint64_t kept_reads = 0;
  std::uint64_t records = 0;
};

using RecordCallback = std::function<void(const CallRecord&)>;

/// Gives `on_record` the records in order, one at a time but from any thread, and writes the files that the options
/// name. Throws Error, or what `on_record` throws; no file is changed then.
[[gnu::visibility("default")]] CallSummary call_regions(const CallRequest& request,
                                                        const RecordCallback& on_record = {});

}  // namespace plait
