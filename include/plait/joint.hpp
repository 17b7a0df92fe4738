#pragma once
// Genotyping a cohort's gVCFs together from a program, as `plait joint` does.

#include "plait/call.hpp"

namespace plait {

struct JointRequest {
  /// It may be empty. The contigs are then those of the gVCFs' headers.
  std::string reference;
  /// As for -V: gVCFs, lists of them, or sample-name maps.
  std::vector<std::string> gvcfs;
  /// As for -L; everything if there are none.
  std::vector<std::string> regions;
  /// Any other options of `plait joint`, by their long names without the dashes. A flag is "true" or "false".
  std::vector<std::pair<std::string, std::string>> options;
  /// For the header of the file that the options ask for.
  std::string command_line;
};

struct JointSummary {
  std::vector<std::string> samples;  ///< sorted
  std::uint64_t records = 0;
  std::uint64_t cut_alleles = 0;  ///< left out by the limit on a site's alleles
};

/// Gives `on_record` the records in order, one at a time but from any thread, and writes the files that the options
/// name. Throws Error, or what `on_record` throws; no file is changed then.
[[gnu::visibility("default")]] JointSummary genotype_gvcfs(const JointRequest& request,
                                                           const RecordCallback& on_record = {});

}  // namespace plait
