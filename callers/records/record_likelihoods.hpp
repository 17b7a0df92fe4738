#pragma once
// A record's PLs. docs/model.md, "Alleles that are not called", has the rules for extra alleles and <NON_REF>.

#include "callers/records/site_record.hpp"

namespace plait::records {

/// For each ALT, the lowest PL among the genotypes of the first `alleles` alleles that lack it. Entry 0 is unused.
std::vector<int> best_pls_without(int alleles, const SampleCall& call);

/// Sets the PLs of the listed alleles, once the call has its ploidy and GQ. Extra alleles do not change the other PLs.
void set_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, SampleCall& call);

/// Appends the PLs of the genotypes with <NON_REF> to those of the listed alleles.
void add_non_ref_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, SampleCall& call);

}  // namespace plait::records
