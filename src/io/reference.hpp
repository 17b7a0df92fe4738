#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "src/regions/contig.hpp"

namespace plait {

/// A plain or bgzipped FASTA file. A missing index is made beside it. Each thread needs its own copy; copies share the
/// index.
class Reference {
 public:
  explicit Reference(std::string path);
  Reference(const Reference& other);
  Reference& operator=(const Reference&) = delete;
  ~Reference();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::vector<Contig>& contigs() const;
  [[nodiscard]] bool has(const std::string& contig) const;

  /// Writes the codes of `range`, which lies within the contig.
  void fetch(const Contig& contig, Range range, std::span<u8> bases);

  /// The same as upper-case letters, which keep IUPAC codes apart from N.
  std::string letters(const Contig& contig, Range range);

 private:
  struct Index;
  struct Handles;

  void open();
  void read_letters(const Contig& contig, Range range, std::span<u8> letters);

  std::string path_;
  std::shared_ptr<const Index> index_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace plait
