#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plait/detail/types/contig.hpp"

namespace plait::fasta {

class FastaIndex;

/// A FASTA file. Each thread needs its own copy; copies share the index.
class Reference {
 public:
  explicit Reference(std::string path);
  Reference(const Reference& other);
  Reference& operator=(const Reference&) = delete;
  ~Reference();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// As htslib needs it for CRAM: with the index beside it.
  [[nodiscard]] const std::string& indexed_path() const;
  [[nodiscard]] const std::vector<Contig>& contigs() const;
  [[nodiscard]] bool has(const std::string& contig) const;
  [[nodiscard]] std::optional<int> length_of(const std::string& contig) const;

  /// Writes the codes of `range`, which lies within the contig.
  void fetch(const Contig& contig, Range range, std::span<u8> bases);

  /// The same as upper-case letters, which keep IUPAC codes apart from N.
  std::string letters(const Contig& contig, Range range);

 private:
  struct Handles;

  void open();
  /// Throws unless the file has the contig's name and its end where the index says.
  void check_place(const std::string& contig);
  void read_letters(const Contig& contig, Range range, std::span<u8> letters);

  std::string path_;
  std::shared_ptr<const FastaIndex> index_;
  const void* checked_ = nullptr;  ///< the last contig that passed
  std::unique_ptr<Handles> handles_;
};

}  // namespace plait::fasta
