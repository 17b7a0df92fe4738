// The manual against the program.

#include <set>
#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

class Manual : public InSample {
 protected:
  void SetUp() override {
    InSample::SetUp();
    if (!fs::exists(root / "docs")) GTEST_SKIP() << "the source tree is needed";
    pages = {root / "README.md"};
    for (const fs::path& path : fs::directory_iterator(root / "docs")) {
      if (path.extension() == ".md") pages.insert(path);
    }
  }

  /// What stands between `opening` and `closing`, each time.
  static Lines pieces(const std::string& text, const std::string& opening, const std::string& closing) {
    Lines found;
    for (std::size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at)) {
      at += opening.size();
      found.push_back(text.substr(at, text.find(closing, at) - at));
    }
    return found;
  }

  fs::path root = sample_folder().parent_path();
  std::set<fs::path> pages;
};

TEST_F(Manual, HasCommandsThatRun) {
  ok("bgzip <truth.vcf >truth.vcf.gz; bgzip <expected.vcf >calls.vcf.gz; samtools view -b -s 1.3 --write-index -o "
     "more.bam reads.bam\n"
     "printf 'chr1\\t500\\t3000\\n' >gene.bed; printf 'chr2\\t1\\t3000\\t+\\t.\\n' >part.interval_list");
  int blocks = 0;
  for (const fs::path& page : pages) {
    for (const std::string& commands : pieces(read_file(page), "```sh\n", "```")) {
      if (!commands.starts_with("plait ")) continue;
      ok(commands);
      ++blocks;
    }
  }
  EXPECT_GE(blocks, 9);
}

TEST_F(Manual, HasLinksThatLeadSomewhere) {
  for (const fs::path& page : pages) {
    for (const std::string& link : pieces(read_file(page), "](", ")")) {
      // A lambda in an example has these brackets too.
      if (link.starts_with("http") || link.find(' ') != std::string::npos) continue;
      const Lines parts = split(link, '#');
      const fs::path target = parts[0].empty() ? page : page.parent_path() / parts[0];
      ASSERT_TRUE(fs::exists(target)) << page << ": " << link;
      if (parts.size() == 1) continue;
      EXPECT_THAT(split(ok("sed -n 's/^#* //p' " + target.string() + " | tr 'A-Z ' a-z-"), '\n'),
                  testing::Contains(parts[1]))
          << page << ": " << link;
    }
  }
}

TEST_F(Manual, QuotesMessagesThatTheSourceHas) {
  std::string source;
  for (const char* part : {"callers", "gpu", "include", "src"}) {
    for (const auto& entry : fs::recursive_directory_iterator(root / part))
      source += entry.is_directory() ? "" : read_file(entry);
  }
  int quoted = 0;
  for (const std::string& line : split(read_file(root / "docs/troubleshooting.md"), '\n')) {
    if (!line.starts_with("| `")) continue;
    const Lines parts = split(split(line, '|')[1], '`');
    for (std::size_t index = 1; index < parts.size(); index += 2, ++quoted)
      EXPECT_NE(source.find(parts[index]), std::string::npos) << parts[index];
  }
  EXPECT_GT(quoted, 30);
}

}  // namespace
}  // namespace plait::test
