#pragma once
// The truth and query records with their decisions, in the GA4GH benchmarking format (Krusche et al. 2019).

#include <string>

#include "src/commands/eval/evaluation.hpp"
#include "src/io/vcf/header.hpp"
#include "src/io/vcf/packer.hpp"

namespace plait::eval {

class AnnotatedVcf {
 public:
  explicit AnnotatedVcf(const CallSet& query);

  [[nodiscard]] std::string header(vcf::VcfDescription description) const;

  /// A truth and a query record with the same position and alleles share a line.
  [[nodiscard]] vcf::PackedVcf pack(const LoadedPiece& piece, const Verdicts& verdicts, const Contig& contig) const;

 private:
  std::vector<std::string> filters_;  ///< the query's FILTER values, with `_` for characters that a header forbids
};

}  // namespace plait::eval
