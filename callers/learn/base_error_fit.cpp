#include "callers/learn/base_error_fit.hpp"

#include <algorithm>
#include <numeric>

#include "callers/learn/allele_counter.hpp"

namespace plait::learn {
namespace {

/// Calls at low fractions use no base that is nearer to the end of its alignment.
constexpr int kEndMargin = 5;
/// An allele in this many reads, and in one of this many, may be a variant.
constexpr int kVariantReads = 4;
constexpr int kDepthPerVariantRead = 150;
/// It still counts as an error up to this multiple of its context's median fraction.
constexpr double kMostTimesMedian = 4;

using BasesByStrand = std::array<std::array<int, 4>, 2>;

void add_position(const BasesByStrand& bases, RefView ref, int pos, BaseErrorCensus& census) {
  const std::array depths = {std::reduce(bases[0].begin(), bases[0].end()),
                             std::reduce(bases[1].begin(), bases[1].end())};
  const int depth = depths[0] + depths[1];
  // Where the sample lacks the reference's base, the context is another.
  if (ref[pos] == kN || 2 * (bases[0][ref[pos]] + bases[1][ref[pos]]) <= depth) return;
  for (u8 base = 0; base < 4; ++base) {
    const int both = bases[0][base] + bases[1][base];
    for (int strand = 0; strand < 2 && base != ref[pos]; ++strand) {
      ContextErrors& context = census[model::error_context(ref, pos, base, strand == 1)];
      const int wrong = bases[strand][base];
      context.sites += std::min(1, depths[strand]);
      context.bases += depths[strand];
      context.base_pairs += depths[strand] * (depths[strand] - 1.0);
      context.lone_errors += wrong == 1 ? 1 : 0;
      if (wrong > 1)
        context.repeated.push_back(
            {wrong, depths[strand], both >= kVariantReads && both * kDepthPerVariantRead >= depth});
    }
  }
}

/// An error that most sites of a context show is no variant, however common it is.
void drop_variants(ContextErrors& context) {
  const auto fraction = [](const ContextErrors::Site& site) { return static_cast<double>(site.wrong) / site.depth; };
  constexpr int kLeastSitesForMedian = 8;
  std::ranges::sort(context.repeated, std::greater(), fraction);
  const bool has_median = context.sites >= kLeastSitesForMedian && context.sites / 2 < size_of(context.repeated);
  const double most = has_median ? kMostTimesMedian * fraction(context.repeated[context.sites / 2]) : 0;
  std::erase_if(context.repeated, [&](const auto& site) { return site.may_be_variant && fraction(site) > most; });
}

double errors_of(const ContextErrors& context) {
  auto errors = static_cast<double>(context.lone_errors);
  for (const ContextErrors::Site& site : context.repeated) errors += site.wrong;
  return errors;
}

}  // namespace

BaseErrorCensus count_base_errors(const reads::ReadSet& reads, std::span<const u32> indices, RefView ref, Range cell) {
  std::vector<BasesByStrand> pileup(cell.length());
  for (const u32 index : indices) {
    const Read read = reads[index];
    const int strand = read.has(flag::kReverse) ? 1 : 0;
    each_inner_stretch(read, cell, kEndMargin, [&](const reads::CigarSegment& segment, Range inner) {
      for (int pos = inner.begin, offset = pos - segment.pos + segment.offset; pos < inner.end; ++pos, ++offset) {
        if (read.quals[offset] >= model::kMinCountedQuality && read.bases[offset] != kN)
          ++pileup[pos - cell.begin][strand][read.bases[offset]];
      }
    });
  }
  BaseErrorCensus census(model::kErrorContexts);
  for (int pos = cell.begin; pos < cell.end; ++pos) add_position(pileup[pos - cell.begin], ref, pos, census);
  return census;
}

void add_base_errors(const BaseErrorCensus& more, BaseErrorCensus& census) {
  census.resize(model::kErrorContexts);
  for (std::size_t index = 0; index < more.size(); ++index) {
    ContextErrors& context = census[index];
    context.sites += more[index].sites;
    context.bases += more[index].bases;
    context.base_pairs += more[index].base_pairs;
    context.lone_errors += more[index].lone_errors;
    context.repeated.insert(context.repeated.end(), more[index].repeated.begin(), more[index].repeated.end());
  }
}

// Each context is drawn towards its substitution's rate, and that towards a usual one, as if by two more errors. The
// shape follows from how often two reads of one site share an error.
model::BaseErrors fit_base_errors(BaseErrorCensus census) {
  constexpr double kUsualRate = 3e-4;
  constexpr double kPriorErrors = 2;
  constexpr double kPriorPairs = 20;
  constexpr int kSubstitutions = 16;
  census.resize(model::kErrorContexts);
  std::ranges::for_each(census, drop_variants);
  std::array<double, kSubstitutions> errors{};
  std::array<double, kSubstitutions> bases{};
  for (int index = 0; index < model::kErrorContexts; ++index) {
    errors[index % kSubstitutions] += errors_of(census[index]);
    bases[index % kSubstitutions] += census[index].bases;
  }
  const auto drawn = [&](double wrong, double all, double prior) {
    return (wrong + kPriorErrors) / (all + (kPriorErrors / prior));
  };
  model::BaseErrors fitted;
  double shared = 2 * kPriorPairs;
  double by_chance = kPriorPairs;
  for (int index = 0; index < model::kErrorContexts; ++index) {
    const ContextErrors& context = census[index];
    const double rate = drawn(errors_of(context), context.bases,
                              drawn(errors[index % kSubstitutions], bases[index % kSubstitutions], kUsualRate));
    fitted.phreds[index] = std::clamp(phred_of(rate), 1, model::kMaxErrorPhred);
    by_chance += context.base_pairs * rate * rate;
    for (const ContextErrors::Site& site : context.repeated) shared += site.wrong * (site.wrong - 1.0);
  }
  const double excess = std::max((shared / by_chance) - 1, 1.0 / model::kMaxErrorShape);
  fitted.shape = std::clamp(static_cast<int>(1 / excess), 1, model::kMaxErrorShape);
  return fitted;
}

}  // namespace plait::learn
