#pragma once

#include "plait/detail/base/bases.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::records {

enum class Substitution : u8 { kNone, kTransition, kTransversion };

/// kNone unless the allele is an ALT that changes one base.
inline Substitution substitution_of(const Variant& record, int allele) {
  if (!record.is_alternate(allele)) return Substitution::kNone;
  const auto [ref, alt] = minimal_allele(record.alleles[0], record.alleles[allele]);
  if (ref.size() != 1 || alt.size() != 1) return Substitution::kNone;
  const u8 from = encode_base(ref[0]);
  const u8 to = encode_base(alt[0]);
  if (from == kN || to == kN) return Substitution::kNone;
  return (from ^ to) == 2 ? Substitution::kTransition : Substitution::kTransversion;
}

}  // namespace plait::records
