#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "plait/detail/types/contig.hpp"
#include "src/io/vcf/index.hpp"
#include "src/io/vcf/packer.hpp"

namespace plait::vcf {

enum class Indexing : u8 {
  kNone,
  kCompressed,  ///< and a plain file that replaces one with an index
  kAll,
};

/// Writes VCF, bgzipped VCF or BCF, as the path's ending says. An older file and its index stay until `commit`.
class VcfWriter {
 public:
  VcfWriter(const std::string& path, Indexing indexing = Indexing::kCompressed);
  ~VcfWriter();

  /// `contigs` include all that will have records.
  void start(const std::string& header, std::span<const Contig> contigs);

  /// For the packers of what `write` is given. Valid after `start`.
  [[nodiscard]] VcfEncoding encoding() const { return {format_ != Format::kText, bcf_ ? &*bcf_ : nullptr}; }
  /// Records, in order.
  void write(const PackedVcf& packed);

  /// Finishes the file and its index, and then gives both their names.
  void close();
  void commit();

 private:
  enum class Format : u8 { kText, kCompressed, kBinary };
  struct Handles;

  void write_bytes(std::string_view bytes);

  void start_index(std::span<const Contig> contigs);

  files::PendingFile output_;
  Format format_ = Format::kText;
  Indexing indexing_;
  std::optional<BcfEncoder> bcf_;
  std::unique_ptr<Handles> handles_;
  u64 size_ = 0;

  std::optional<files::PendingFile> index_file_;
  std::unique_ptr<VcfIndex> index_;
};

}  // namespace plait::vcf
