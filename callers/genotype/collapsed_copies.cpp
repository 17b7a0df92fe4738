#include "callers/genotype/collapsed_copies.hpp"

#include <algorithm>
#include <numeric>

namespace plait::genotype {
namespace {

/// Collapsed depths with a lower posterior are skipped.
constexpr double kMinPosterior = 0.005;
/// A higher ploidy suggests a pool, where heterozygous SNPs are dense and have any allele balance.
constexpr int kMaxParalogPloidy = 4;
constexpr int kMaxCommonHaplotypes = 6;
/// By depth: the fraction of the paralogous reads that lack the most common haplotype, as there are several paralogs.
constexpr std::array<double, model::kCollapsedDepths.size()> kOtherParalogs = {0.03, 0.1, 0.5, 0.8, 0.98};
/// If the paralog matches the reference here, the window's heterozygous SNPs are the sample's own. The copy-number HMM
/// counted them as the paralog's, which are ten times as dense, so this takes that factor back.
constexpr double kOwnHets = 0.1;

}  // namespace

void CollapsedCopySearch::find_candidates(const Fragments& fragments, const HaplotypeGenotypes& genotypes) {
  shares_.estimate(fragments);
  common_.resize(fragments.haplotypes());
  std::iota(common_.begin(), common_.end(), 0);
  std::ranges::sort(common_.begin() + 1, common_.end(), {}, [&](int h) { return std::pair(-shares_.of(h), h); });
  common_.resize(std::min(fragments.haplotypes(), kMaxCommonHaplotypes));
  u64 is_common = 0;
  for (const int h : common_) is_common |= bit(h);
  candidates_.clear();
  members_.clear();
  for (int genotype = 0; genotype < genotypes.count(); ++genotype) {
    const std::span<const int> members = genotypes.members(genotype);
    if (!std::ranges::all_of(members, [&](int member) { return has_bit(is_common, member); })) continue;
    candidates_.push_back(genotype);
    members_.insert(members_.end(), members.begin(), members.end());
  }
}

void CollapsedCopySearch::score_candidates(const Fragments& fragments, int paralog, double share,
                                           double other_paralogs) {
  mixtures_.reset(fragments.count());
  mixtures_.add(shares_.on_all(), other_paralogs);
  mixtures_.add(fragments.likelihoods()[paralog], (share - other_paralogs) / (1 - other_paralogs));
  const double duplicated = fragments.have_duplications() ? fragments.mean_duplicated({&paralog, 1}) : 0;
  likelihoods_.resize(candidates_.size());
  fragments::genotype_likelihoods(fragments, members_, likelihoods_, &mixtures_, {1 - share, share * duplicated});
}

// The copy-number HMM has already used the heterozygous SNPs to choose between a paralog and a diverged haplotype. The
// two hypotheses are therefore weighted by their fit to the reads, and allele priors count only within each.
void CollapsedCopySearch::search(const ScoredWindow& window, const Fragments& fragments,
                                 const model::CopyNumberEvidence& copy_number, Wide fit,
                                 const model::HaplotypePriors& priors, GenotypePosteriors& posteriors,
                                 std::vector<Artefact>& found) {
  const HaplotypeGenotypes& genotypes = posteriors.genotypes();
  if (std::ranges::max(copy_number.collapsed) < kMinPosterior || fragments.count() == 0 || genotypes.ploidy() == 0 ||
      genotypes.ploidy() > kMaxParalogPloidy)
    return;
  find_candidates(fragments, genotypes);
  terms_.assign(candidates_.size(), {});
  Artefact best{.cause = VcfFilter::kCollapsedCopy};
  Wide best_term;
  for (std::size_t level = 0; level < model::kCollapsedDepths.size(); ++level) {
    if (copy_number.collapsed[level] < kMinPosterior) continue;
    const double share = 1 - (1 / model::kCollapsedDepths[level]);
    for (const int paralog : common_) {
      score_candidates(fragments, paralog, share, share * kOtherParalogs[level]);
      const Wide prior = Wide(copy_number.collapsed[level]) * priors.of_paralog(window.haplotypes[paralog]);
      for (std::size_t index = 0; index < candidates_.size(); ++index) {
        const Wide term = prior * posteriors.prior(candidates_[index]) * likelihoods_[index];
        terms_[index] += term;
        if (term <= best_term) continue;
        best_term = term;
        best = {candidates_[index], paralog, Artefact::Group::kAll, share, VcfFilter::kCollapsedCopy};
      }
    }
  }

  const Wide total = std::accumulate(terms_.begin(), terms_.end(), Wide());
  const u64 paralog_events = window.haplotypes[best.artefact_haplotype];
  Wide with_paralog = total / (posteriors.prior(best.genotype) * priors.of_paralog(paralog_events));
  if (paralog_events == 0) with_paralog *= Wide(kOwnHets);
  const Wide without = Wide(std::max(kMinCopyNumberPosterior, 1 - copy_number.any_collapsed())) * fit;
  posteriors.scale(without / with_paralog);
  for (std::size_t index = 0; index < candidates_.size(); ++index)
    posteriors.add(candidates_[index], terms_[index] / total);
  posteriors.normalise();
  if (with_paralog > without) found.insert(found.begin(), best);
}

}  // namespace plait::genotype
