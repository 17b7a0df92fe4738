#pragma once
// A record's PLs. docs/model.md has the rules for extra alleles and for kNonRefAllele.

#include "callers/records/site_record.hpp"

namespace plait::records {

/// Sets the PLs of the listed alleles, in a call that has its ploidy and GQ. Extra alleles change none of the others'.
void set_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, int sample, SampleCall& call);

/// Appends the PLs of the genotypes with kNonRefAllele to those of the listed alleles.
void add_non_ref_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, int sample,
                             SampleCall& call);

}  // namespace plait::records
