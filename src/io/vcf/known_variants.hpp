#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "plait/detail/types/contig.hpp"
#include "plait/detail/types/variant.hpp"
#include "src/io/vcf/reader.hpp"
#include "src/io/vcf/tabix_lookup.hpp"

namespace plait::vcf {

/// A sorted VCF with IDs, such as dbSNP, plain or bgzipped. Without a tabix index, it is scanned once for offsets.
class KnownVariants {
 public:
  /// It must share a contig with `contigs`.
  KnownVariants(std::string path, std::span<const Contig> contigs);

  /// One thread's handle on the file.
  class Reader {
   public:
    explicit Reader(const KnownVariants& known) : known_(&known), reader_(known.path_) {}

    /// Gives each of a contig's sorted records the IDs of the known variants that share its POS and an ALT.
    void name(const std::string& contig, std::span<Variant* const> records);

   private:
    const KnownVariants* known_;
    VcfReader reader_;
  };

 private:
  void build_sparse_index();
  /// An offset before the first record that starts at `pos` or later; nothing if there surely is none.
  [[nodiscard]] std::optional<u64> offset_before(const std::string& contig, int pos) const;

  std::string path_;
  std::optional<TabixLookup> tabix_;
  std::map<std::string, std::map<int, u64>> offsets_;  ///< a sparse index: the first record at some positions
};

}  // namespace plait::vcf
