#pragma once

#include <memory>
#include <optional>
#include <span>

#include "src/io/fasta/fasta_index.hpp"

struct BGZF;

namespace plait::fasta {

/// A FASTA file. Each thread needs its own copy; copies share the index.
class Reference {
 public:
  explicit Reference(std::string path);
  Reference(const Reference& other) : path_(other.path_), index_(other.index_) { open(); }
  Reference& operator=(const Reference&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  /// The path to give htslib for decoding CRAM, which needs the index beside the file.
  [[nodiscard]] const std::string& indexed_path() const { return index_->indexed_path(); }
  [[nodiscard]] const std::vector<Contig>& contigs() const { return index_->contigs(); }
  [[nodiscard]] bool has(const std::string& contig) const { return index_->find(contig) != nullptr; }
  [[nodiscard]] std::optional<int> length_of(const std::string& contig) const;

  /// Writes the base codes of `range`, which must lie within the contig.
  void fetch(const Contig& contig, Range range, std::span<u8> bases);

  /// Returns upper-case letters, which unlike base codes keep IUPAC codes distinct from N.
  std::string letters(const Contig& contig, Range range);

 private:
  void open();
  /// Fills `text_` from a byte offset. Returns false if fewer than `count` bytes could be read.
  bool read(i64 first, i64 count);
  /// Detects a stale .fai: throws unless the contig's name and its last base are where the index puts them.
  void check_layout(const std::string& contig);
  void read_letters(const Contig& contig, Range range, std::span<u8> letters);

  std::string path_;
  std::shared_ptr<const FastaIndex> index_;
  const FastaIndex::Layout* checked_ = nullptr;  ///< the last contig that passed `check_layout`
  std::shared_ptr<BGZF> file_;                   ///< never shared; this pointer needs no htslib header
  std::string text_;
};

}  // namespace plait::fasta
