#include "src/io/regions/intervals.hpp"

#include <gmock/gmock.h>

#include "tests/support/environment.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> parse(const std::vector<std::string>& arguments) {
  const std::vector<Contig> contigs = {{"chr1", 5000}, {"chr2", 300}, {"HLA-A*01:01", 90}};
  std::vector<std::string> names;
  for (const Interval& interval : regions::parse_intervals(arguments, contigs)) {
    names.push_back(region_name(contigs[interval.contig], interval.range));
  }
  return names;
}

TEST(Intervals, TakeEveryFormOfRegion) {
  EXPECT_THAT(parse({}), ElementsAre("chr1:1-5000", "chr2:1-300", "HLA-A*01:01:1-90"));
  EXPECT_THAT(parse({"chr2", "chr1:100"}), ElementsAre("chr1:100-100", "chr2:1-300"));
  EXPECT_THAT(parse({"chr1:1,000-2,000", "chr1:4000+", "chr2:5-999"}),
              ElementsAre("chr1:1000-2000", "chr1:4000-5000", "chr2:5-300"));
  EXPECT_THAT(parse({"HLA-A*01:01"}), ElementsAre("HLA-A*01:01:1-90"));
  EXPECT_THAT(parse({"HLA-A*01:01:7-9"}), ElementsAre("HLA-A*01:01:7-9"));
  EXPECT_THAT(parse({"chr1:21-30", "chr1:1-20", "chr1:5-6"}), ElementsAre("chr1:1-30"));
}

TEST(Intervals, EachFileFormatCountsItsOwnWay) {
  const TemporaryFolder folder;
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
           {"a.bed", "chr1\t9\t12\n"},
           {"b.bed", "\xef\xbb\xbftrack name=x\r\n# note\r\nchrom start end\r\n\r\nchr1 10 12 gene\r\nchr1  9 11"},
           {"c.interval_list", "@SQ\tSN:chr1\tLN:5000\nchr1\t10\t12\t+\tx\n"},
           {"d.list", "chr1:10\nchr1:11-12\n"},
           {"e.vcf", "##fileformat=VCFv4.2\n#CHROM\tPOS\nchr1\t10\t.\tACG\tA\n"}}) {
    EXPECT_THAT(parse({folder.write(name, text)}), ElementsAre("chr1:10-12")) << name;
  }
}

TEST(Intervals, ComeAsPeopleAndSpreadsheetsSaveThem) {
  const TemporaryFolder folder;
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
           {"a.BED", "chr1\t1,500\t2,000\t\t\n\t\t\n"},
           {"b.bed.txt", "chr1\t1 500\t2\u00a0000\n"},
           {"c.bed.csv", "chrom,start,end,name\nchr1,1500,2000,my gene\n,,,\n"},
           {"d.bed", "sep=;\nchr1 ; 1500,0 ; 2000.00\n"},
           {"e.bed", "\"chr1\",\"1,500\",\"2,000\",\"a \"\"b\"\"\"\n"},
           {"f.bed", "\"track name=\"\"a b\"\"\"\t\t\r\"chr1\"\t1500\t2000\r"},
           {"g.bed", "  chr1 1500\t2000\tx\t0\n"},
           {"h.list", "\"chr1:1,501-1,600\"\n chr1:1,601-2,000,,\n"},
           {"j.vcf", "chr1\t1501\t.\tN\t<DEL>\t.\t.\tCIEND=1;END=2000\n"},
           {"i.interval_list",
            "@SQ\tSN:chr2\tLN:7\n\xef\xbb\xbf"
            "chr1;1501;2000;+;x\n"}}) {
    EXPECT_THAT(parse({folder.write(name, text)}), ElementsAre("chr1:1501-2000")) << name;
  }
}

TEST(Intervals, AListKeepsTheCommasOfItsNumbers) {
  const TemporaryFolder folder;
  EXPECT_THAT(parse({folder.write("a.list", "chr2:1-1,000,000\nchr1,7,9\n")}), ElementsAre("chr1:7-9", "chr2:1-300"));
}

TEST(Intervals, AnEmptyCellKeepsItsColumn) {
  const TemporaryFolder folder;
  EXPECT_THAT(parse({folder.write("a.vcf", "chr1\t10\t\tACG\tA\n")}), ElementsAre("chr1:10-12"));
  EXPECT_THAT(parse({folder.write("a.bed", "\tchr1\t9\t12\t\t0\n")}), ElementsAre("chr1:10-12"));
  for (const auto& [row, column] : {std::pair("chr1\t\t100\t200", "2"),
                                    {"chr1\t100\t\t200", "3"},
                                    {"chr1\t1 500\t\t9", "3"},
                                    {"chr1,,100,200", "2"},
                                    {"chr1; 100; ; 200", "3"},
                                    {"\t1\t100\t200", "1"}}) {
    const std::string path = folder.write("x.bed", row);
    EXPECT_THAT(error_of(Fault::kInput, [&] { parse({path}); }),
                HasSubstr(std::string("line 1: column ") + column + " is empty"))
        << row;
  }
}

TEST(Intervals, UnmappedHasNoBases) {
  const TemporaryFolder folder;
  EXPECT_THAT(parse({"unmapped"}), ElementsAre());
  EXPECT_THAT(parse({folder.write("a.list", "chr2\nunmapped\n")}), ElementsAre("chr2:1-300"));
}

TEST(Intervals, BadRegionsAreNamed) {
  const auto message = [](const std::string& region) { return error_of(Fault::kUsage, [&] { parse({region}); }); };
  EXPECT_THAT(message("1:5-9"), HasSubstr("no contig '1'. Use the names that it has, such as 'chr1'"));
  EXPECT_THAT(message("chr2:301"), HasSubstr("after the end of chr2"));
  for (const char* region : {"chr1:0-5", "chr1:9-5", "chr1:x", "chr1:5-", "chr1:"}) {
    EXPECT_THAT(message(region), HasSubstr("not a region")) << region;
  }
}

TEST(Intervals, BadFilesAreNamedWithTheirLine) {
  const TemporaryFolder folder;
  const auto message = [&](const std::string& text) {
    return error_of(Fault::kInput, [&] { parse({folder.write("x.bed", text)}); });
  };
  EXPECT_THAT(message("chr1\t1\t5\nchr1\t7\n"), HasSubstr("x.bed, line 2: the line has fewer than 3 columns"));
  EXPECT_THAT(message("chr1\t1e3\t5000\n"), HasSubstr("line 1: a position is not a whole number"));
  for (const std::string number : {"1.000", "1.2E+03", "1,5", "-1"})
    EXPECT_THAT(message("chr1\t1\t5\rchr1\t" + number + "\t2000\r"),
                HasSubstr("line 2: a position is not a whole number: '" + number));
  EXPECT_THAT(message({"chr1\t1\0\t5\n", 10}), HasSubstr("line 1: this is not text"));
  EXPECT_THAT(message("\xff\xfe"
                      "c"),
              HasSubstr("x.bed: this is not text"));
  EXPECT_THAT(message("@SQ\tSN:chr1\tLN:4000\nchr1\t1\t5\n"), HasSubstr("chr1 has 4000 bases in its header but 5000"));
  EXPECT_THAT(error_of(Fault::kInput, [&] { parse({folder / "none.bed"}); }), HasSubstr("none.bed: No such file"));
  EXPECT_THAT(error_of(Fault::kUsage, [&] { parse({folder.write("x.txt", "chr1\t1\t5\n")}); }),
              HasSubstr("its format"));
}

}  // namespace
}  // namespace plait::test
