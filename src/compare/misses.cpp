#include "src/compare/misses.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "src/io/text/fields.hpp"
#include "src/io/vcf/record_view.hpp"

namespace plait::compare {
namespace {

std::string record_text(int pos, std::string_view ref, std::string_view alts, std::string_view genotype) {
  constexpr std::size_t kShown = 24;
  return fmt::format("{} {}>{} {}", pos + 1, text::shortened(ref, kShown), text::shortened(alts, kShown),
                     text::shortened(genotype, kShown));
}

Miss miss_of(MissReason reason, const Call& call) {
  return {reason, call.filter, record_text(call.pos, call.allele(0), alt_text(call), genotype_text(call)), call.quality,
          call.genotype_quality};
}

Miss miss_of(MissReason reason, const Uncalled& record) {
  const bool is_block = record.alts == "." || vcf::is_non_ref(record.alts);
  return {reason,
          record.filter,
          is_block ? fmt::format("block {}-{} {}", record.range.begin + 1, record.range.end, record.genotype)
                   : record_text(record.range.begin, record.ref, record.alts, record.genotype),
          record.quality,
          record.genotype_quality,
          record.depth};
}

/// Whether one of the record's ALTs is an allele of the truth call, whatever their padding.
bool lists_allele_of(const Uncalled& record, const Call& truth) {
  const std::string ref = text::upper_case(record.ref);
  for (std::string_view alts = record.alts; !alts.empty();) {
    const std::string alt = text::upper_case(text::take_field(alts, ','));
    for (int allele = 1; allele < truth.allele_count(); ++allele) {
      if (truth.changes(allele) && edit_of(record.range.begin, ref, alt, false) == edit_of(truth, allele, false))
        return true;
    }
  }
  return false;
}

MissReason reason_shown_by(const Uncalled& record, const Call& truth) {
  if (record.filter != 0 && lists_allele_of(record, truth)) return MissReason::kFiltered;
  if (record.genotype.find_first_not_of("0./|") != std::string_view::npos) return MissReason::kOtherAllele;
  const bool is_missing = record.genotype.empty() || record.genotype.find('.') != std::string_view::npos;
  return is_missing ? MissReason::kNoGenotype : MissReason::kReference;
}

bool match_together(const Verdict& one, const Verdict& other) {
  return one.match >= 0 && one.match == other.match && one.match_kind == other.match_kind;
}

/// Of two reference blocks, the one with the lower GQ says more about a miss.
bool is_more_informative(const Miss& one, const Miss& other) {
  if (one.reason != other.reason) return one.reason < other.reason;
  return one.reason == MissReason::kReference && one.genotype_quality < other.genotype_quality;
}

}  // namespace

Miss explain_miss(const LoadedPiece& piece, int index, const std::array<const Verdicts*, 2>& verdicts,
                  const CallSet& query) {
  const Call& truth = *piece.items[index].call;
  Miss best;
  const auto consider = [&](Miss miss) {
    if (is_more_informative(miss, best)) best = std::move(miss);
  };

  const Range near = truth.ref_range().padded(Scope::kMaxShift);
  const auto first = std::ranges::lower_bound(piece.items, near.begin, {}, [](const Item& i) { return i.call->pos; });
  for (auto item = first; item != piece.items.end() && item->call->pos < near.end; ++item) {
    if (item->side != kQuery) continue;
    const Call& call = *item->call;
    const std::vector<Verdict>& item_verdicts = verdicts[call.filter != 0 ? kAll : kPass]->of_items;
    if (match_together(item_verdicts[index], item_verdicts[item - piece.items.begin()])) {
      consider(miss_of(call.filter != 0 ? MissReason::kFiltered : MissReason::kWrongGenotype, call));
    } else if (call.ref_range().overlaps(truth.ref_range())) {
      consider(miss_of(MissReason::kOtherAllele, call));
    }
  }

  const std::vector<Uncalled>& records = query.uncalled[piece.contig];
  for (auto record = std::ranges::upper_bound(records, truth.pos, {}, &Uncalled::max_end);
       record != records.end() && record->range.begin < truth.ref_range().end; ++record) {
    if (record->range.overlaps(truth.ref_range())) consider(miss_of(reason_shown_by(*record, truth), *record));
  }
  return best;
}

}  // namespace plait::compare
