#include "callers/records/phasing.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "plait/detail/base/multisets.hpp"

namespace plait::records {
namespace {

constexpr double kMinPhaseOdds = 100;

/// The other phase may be missing from the haplotypes, so its low posterior means nothing without a shared fragment.
bool share_a_fragment(const SiteRecord& a, const SiteRecord& b) {
  return std::ranges::any_of(a.support, [&](const genotype::AlleleSupport& here) {
    if (here.allele == genotype::AlleleSupport::kUndecided) return false;
    const auto there = std::ranges::lower_bound(b.support, here.fragment, {}, &genotype::AlleleSupport::fragment);
    return there != b.support.end() && there->fragment == here.fragment &&
           there->allele != genotype::AlleleSupport::kUndecided;
  });
}

/// Whether the called phase of two heterozygous sites is far more probable than the other.
bool is_phase_clear(const genotype::Site& a, const genotype::Site& b, const genotype::WindowGenotypes& sample) {
  const auto like = [&](const genotype::Site& site, int copy) {
    return site.haplotypes_with(bit(site.allele_of[sample.members()[copy]]), sample.fragments.haplotypes());
  };
  // The posterior of the genotypes with one haplotype from each mask.
  const auto posterior = [&](u64 firsts, u64 seconds) {
    Wide sum;
    for (; firsts != 0; firsts &= firsts - 1) {
      const int first = lowest_bit(firsts);
      for (u64 left = seconds; left != 0; left &= left - 1) {
        const int second = lowest_bit(left);
        sum += sample.final.posterior(multiset_index(std::array{std::min(first, second), std::max(first, second)}));
      }
    }
    return sum;
  };
  const std::array at_a = {like(a, 0), like(a, 1)};
  const std::array at_b = {like(b, 0), like(b, 1)};
  return posterior(at_a[0] & at_b[0], at_a[1] & at_b[1]) >=
         Wide(kMinPhaseOdds) * posterior(at_a[0] & at_b[1], at_a[1] & at_b[0]);
}

/// Writes the genotypes of one phase set, oriented so that the first has its alleles in ascending order.
void write_phase_set(const genotype::WindowGenotypes& genotyped, std::span<SiteRecord* const> linked) {
  if (linked.size() < 2) return;
  const std::span<const int> haplotypes = genotyped.members();
  const auto descends = [&](const SiteRecord* draft) {
    const genotype::Site& site = genotyped.sites[draft->site];
    return site.allele_of[haplotypes[0]] > site.allele_of[haplotypes[1]];
  };
  const Variant& first = linked[0]->record;
  const std::string id = std::to_string(first.pos + 1) + "_" + first.alleles[0] + "_" + first.alleles[1];
  for (SiteRecord* draft : linked) {
    SampleCall& call = draft->call();
    if (descends(draft) != descends(linked[0])) std::swap(call.genotype[0], call.genotype[1]);
    call.phase_set = first.pos;
    call.phase_id = id;
  }
}

}  // namespace

void phase_records(const genotype::WindowGenotypes& genotyped, std::span<SiteRecord> records) {
  boost::container::small_vector<SiteRecord*, kMaxEvents> linked;
  for (SiteRecord& draft : records) {
    const std::vector<int>& genotype = draft.call().genotype;
    if (!draft.varies || genotype.size() != 2 || genotype[0] == genotype[1]) continue;
    if (!linked.empty() &&
        (!share_a_fragment(*linked.back(), draft) ||
         !is_phase_clear(genotyped.sites[linked.back()->site], genotyped.sites[draft.site], genotyped))) {
      write_phase_set(genotyped, {linked.data(), linked.size()});
      linked.clear();
    }
    linked.push_back(&draft);
  }
  write_phase_set(genotyped, {linked.data(), linked.size()});
}

}  // namespace plait::records
