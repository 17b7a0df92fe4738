#pragma once

#include <string>
#include <vector>

#include "src/eval/tally.hpp"

namespace plait::eval {

struct EvalOptions {
  std::string truth;
  std::string query;
  std::string reference;
  std::string prefix;
  std::string confident;  ///< everything if empty
  std::vector<std::string> locations;
  std::string targets;
  std::string restriction;
  std::string strata_table;
  std::string truth_sample;
  std::string query_sample;
  std::string score_field = "QUAL";
  bool pass_only = false;
  int threads = 0;  ///< 0 for the CPUs that the job is allowed
  std::string command_line;
};

/// A finished comparison.
struct Evaluation {
  EvalOptions options;
  std::vector<Contig> contigs;
  CallSets sets;
  std::vector<Stratum> strata;
  Tally tally;
};

}  // namespace plait::eval
