#include "callers/records/alleles.hpp"

#include <algorithm>

#include "plait/detail/base/multisets.hpp"

namespace plait::records {
namespace {

template <class T>
std::vector<T> picked(const std::vector<T>& items, std::span<const int> order) {
  std::vector<T> result(items.empty() ? 0 : order.size());
  for (std::size_t index = 0; index < result.size(); ++index) result[index] = items[order[index]];
  return result;
}

}  // namespace

void trim_alleles(Variant& record) {
  std::vector<std::string*> sequences;
  for (int allele = 0; allele < size_of(record.alleles); ++allele) {
    if (allele == 0 || record.is_alternate(allele)) sequences.push_back(&record.alleles[allele]);
  }
  const auto all_share = [&](auto base_of) {
    return sequences.size() > 1 && std::ranges::all_of(sequences, [&](const std::string* text) {
             return text->size() > 1 && base_of(*text) == base_of(*sequences[0]);
           });
  };
  while (all_share([](const std::string& text) { return text.back(); })) {
    for (std::string* text : sequences) text->pop_back();
  }
  for (; all_share([](const std::string& text) { return text.front(); }); ++record.pos) {
    for (std::string* text : sequences) text->erase(0, 1);
  }
}

void relist_alleles(Variant& record, std::span<const int> order) {
  record.alleles = picked(record.alleles, order);
  record.info.by_allele = picked(record.info.by_allele, order);
  for (SampleCall& call : record.samples) {
    for (int& allele : call.genotype) allele = static_cast<int>(std::ranges::find(order, allele) - order.begin());
    if (!call.phase_set) std::ranges::sort(call.genotype);
    call.allele_depths = picked(call.allele_depths, order);
    const std::vector<int> old = std::exchange(call.likelihoods, {});
    if (old.empty() || !multisets_fit(size_of(order), call.ploidy, kMaxLikelihoods)) continue;
    each_multiset(size_of(order), call.ploidy, [&](std::span<const int> genotype) {
      call.likelihoods.push_back(old[remapped_index(genotype, order)]);
    });
  }
}

void append_non_ref(Variant& record) {
  record.alleles.emplace_back(kNonRefAllele);
  for (SampleCall& call : record.samples) {
    call.allele_depths.push_back(0);
    if (!call.likelihoods.empty())
      call.likelihoods.resize(multiset_count(size_of(record.alleles), call.ploidy), std::ranges::max(call.likelihoods));
  }
}

void keep_local_alleles(Variant& record) {
  for (SampleCall& call : record.samples) {
    std::vector<int>& local = call.local_alleles = {0};
    for (int allele = 1; allele < size_of(record.alleles); ++allele) {
      if ((!call.allele_depths.empty() && call.allele_depths[allele] > 0) ||
          std::ranges::count(call.genotype, allele) > 0)
        local.push_back(allele);
    }
    call.allele_depths = picked(call.allele_depths, local);
    const std::vector<int> all = std::exchange(call.likelihoods, {});
    if (all.empty()) continue;
    each_multiset(size_of(local), call.ploidy, [&](std::span<const int> genotype) {
      call.likelihoods.push_back(all[remapped_index(genotype, local)]);
    });
  }
}

void code_as_haploid(SampleCall& call, int alleles) {
  call.ploidy = 1;
  call.phase_set.reset();
  call.genotype.resize(call.genotype.size() == 2 && call.genotype[0] == call.genotype[1] ? 1 : 0);
  if (call.likelihoods.empty()) return;
  for (int allele = 0; allele < alleles; ++allele)
    call.likelihoods[allele] = call.likelihoods[multiset_index(std::array{allele, allele})];
  call.likelihoods.resize(alleles);
}

void code_as_diploid(SampleCall& call, int alleles) {
  if (call.ploidy > 1) return;
  call.ploidy = 2;
  if (!call.genotype.empty()) call.genotype.push_back(call.genotype[0]);
  std::vector<int> old = std::exchange(call.likelihoods, {});
  if (old.empty()) return;
  // Ploidy 0 has a single PL, which says nothing about any allele.
  old.resize(alleles);
  each_multiset(alleles, 2, [&](std::span<const int> pair) {
    call.likelihoods.push_back(pair[0] == pair[1] ? old[pair[0]] : 2 * (old[pair[0]] + old[pair[1]]));
  });
}

}  // namespace plait::records
