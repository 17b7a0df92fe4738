#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "plait/detail/types/contig.hpp"
#include "src/io/files/pending_file.hpp"
#include "src/io/vcf/packer.hpp"

namespace plait::vcf {

enum class Indexing : u8 {
  kNone,
  kCompressed,  ///< also a plain VCF that replaces an indexed one
  kAll,
};

/// Writes VCF, bgzipped VCF or BCF, by the path's extension. An existing file and its index are kept until `commit`.
class VcfWriter {
 public:
  VcfWriter(const std::string& path, Indexing indexing = Indexing::kCompressed);
  ~VcfWriter();

  /// `contigs` include all that will have records.
  void start(const std::string& header, std::span<const Contig> contigs);

  /// The encoding that a VcfPacker must use for this file. It is valid after `start`.
  [[nodiscard]] VcfEncoding encoding() const { return {format_ != Format::kText, bcf_ ? &*bcf_ : nullptr}; }
  /// Records must come in sorted order.
  void write(const PackedVcf& packed);

  /// `close` finishes the file and its index, and `commit` then renames both.
  void close();
  void commit();

 private:
  enum class Format : u8 { kText, kCompressed, kBinary };
  struct Handles;

  void add_to_index(const PackedVcf& packed, u64 start);
  void write_bytes(std::string_view bytes);
  void start_index(std::span<const Contig> contigs);

  files::PendingFile output_;
  Format format_ = Format::kText;
  Indexing indexing_;
  std::optional<BcfEncoder> bcf_;
  std::unique_ptr<Handles> handles_;
  u64 size_ = 0;
  std::optional<files::PendingFile> index_file_;
};

}  // namespace plait::vcf
