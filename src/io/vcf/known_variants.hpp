#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "plait/detail/types/contig.hpp"
#include "plait/detail/types/variant.hpp"
#include "src/io/vcf/reader.hpp"

namespace plait::vcf {

/// A sorted VCF of named variants, such as dbSNP, plain or bgzipped. Without a tabix index it is read through once.
class KnownVariants {
 public:
  /// It must share a contig with `contigs`.
  KnownVariants(std::string path, std::span<const Contig> contigs);
  ~KnownVariants();

  /// One thread's place in the file.
  class Reader {
   public:
    explicit Reader(const KnownVariants& known) : known_(&known), reader_(known.path_) {}

    /// Adds to each of a contig's sorted records the IDs of the variants that share its POS and an ALT.
    void name(const std::string& contig, std::span<Variant* const> records);

   private:
    const KnownVariants* known_;
    VcfReader reader_;
  };

 private:
  struct Tabix;

  void read_through();
  /// An offset before the first record that starts at `pos` or later; nothing if there surely is none.
  [[nodiscard]] std::optional<u64> offset_before(const std::string& contig, int pos) const;

  std::string path_;
  std::unique_ptr<Tabix> tabix_;
  std::map<std::string, std::map<int, u64>> offsets_;  ///< of some first records at their positions
};

}  // namespace plait::vcf
