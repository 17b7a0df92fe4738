#pragma once
// Comparing two call sets from a program. docs/library.md has an example.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plait/error.hpp"

namespace plait {

/// A subset of the genome that calls are also counted in.
struct StratumFile {
  std::string name;
  std::string path;  ///< of a BED file
};

/// The options of `plait eval`. The first three are needed.
struct CompareRequest {
  std::string truth;
  std::string query;
  std::string reference;
  std::string prefix;     ///< of the report's files; none are written if it is empty
  std::string confident;  ///< -f; everything if empty
  std::vector<std::string> locations;
  std::string targets;      ///< -T
  std::string restriction;  ///< -R
  std::string strata_table;
  std::string truth_sample;
  std::string query_sample;
  std::string score_field = "QUAL";
  bool pass_only = false;
  int threads = 0;                  ///< 0 for the CPUs that the job is allowed
  std::string command_line;         ///< for the report
  std::string commit;               ///< of the program, for the report
  std::vector<StratumFile> strata;  ///< beside those of `strata_table`
  std::vector<double> min_f1;       ///< none, one for both types, or one for SNPs and one for indels
  bool curves = true;               ///< false for --no-roc
  bool add_chr = false;             ///< --fixchr
};

/// Of the passing calls of one type. A share is missing if it would be of no records.
struct Accuracy {
  std::uint64_t true_positives = 0;  ///< records of the truth
  std::uint64_t false_negatives = 0;
  std::uint64_t false_positives = 0;
  std::optional<double> recall;
  std::optional<double> precision;
  std::optional<double> f1;
  bool meets_min_f1 = true;
};

struct Comparison {
  Accuracy snps;
  Accuracy indels;
  std::string table;  ///< for people: what `plait eval` prints
};

/// Throws Error; no file is changed then.
[[gnu::visibility("default")]] Comparison compare_calls(const CompareRequest& request);

}  // namespace plait
