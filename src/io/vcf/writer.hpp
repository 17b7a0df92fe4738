#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "src/io/vcf/index.hpp"
#include "src/io/vcf/packer.hpp"

namespace plait {

enum class Indexing : u8 {
  kNone,
  kCompressed,  ///< and a plain file that replaces one with an index
  kAll,
};

/// Writes VCF, bgzipped VCF or BCF, as the path's ending says. An older file and its index stay until `commit`.
class VcfWriter {
 public:
  VcfWriter(const std::string& path, int threads, Indexing indexing = Indexing::kCompressed);
  ~VcfWriter();

  void start(const std::string& header);

  /// For the packer of what `write` is given.
  [[nodiscard]] bool compresses() const { return format_ == Format::kCompressed; }
  /// Whole lines. Any thread may call it.
  [[nodiscard]] PackedVcf pack(std::string_view lines) const;

  /// Records, in order.
  void write(const PackedVcf& packed);

  /// Finishes the file and its index, and then gives both their names.
  void close();
  void commit();

 private:
  enum class Format : u8 { kText, kCompressed, kBinary };
  struct Handles;

  void write_bytes(std::string_view bytes);
  void write_binary(std::string_view lines);
  void start_index();

  PendingFile output_;
  Format format_ = Format::kText;
  Indexing indexing_;
  int threads_;
  std::unique_ptr<Handles> handles_;
  u64 size_ = 0;
  std::string unwritten_;  ///< the start of a line for BCF
  std::optional<PendingFile> index_file_;
  std::unique_ptr<VcfIndex> index_;
};

}  // namespace plait
