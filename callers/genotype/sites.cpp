#include "callers/genotype/sites.hpp"

#include "plait/detail/types/variant.hpp"

namespace plait::genotype {

std::string allele_text(const ScoredWindow& window, Range range, u64 allele) {
  if (allele == Site::kSpanned) return kSpanningDeletion;
  // Only the stretch of the events that holds the allele's is searched.
  const int first = allele == 0 ? 0 : lowest_bit(allele);
  std::string text;
  apply_events(window.ref, range, window.events.first(std::bit_width(allele)).subspan(first), allele >> first,
               [&](u8 base) { text += decode_base(base); });
  return text;
}

}  // namespace plait::genotype
