#pragma once
// Both sides' records with their verdicts, in the GA4GH benchmarking format.

#include <string>

#include "src/compare/verdicts.hpp"
#include "src/io/vcf/header.hpp"
#include "src/io/vcf/packer.hpp"

namespace plait::eval {

class AnnotatedVcf {
 public:
  explicit AnnotatedVcf(const compare::CallSet& query);

  [[nodiscard]] std::string header(vcf::VcfDescription description) const;

  /// A truth and a query record with the same position and alleles share a line.
  [[nodiscard]] vcf::PackedVcf pack(const compare::LoadedPiece& piece, const compare::Verdicts& verdicts,
                                    const Contig& contig) const;

 private:
  std::vector<std::string> filters_;  ///< the query's, in characters that a header can declare
};

}  // namespace plait::eval
