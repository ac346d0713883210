#include "Core/Jobs/SeedFile.h"
#include "Core/Base/DraftFile.h"
#include "Testing/Core/Support.h"

namespace sluice::test {
namespace {

SeedTable TableIn(const std::string& text) {
  const TempFolder folder;
  WriteWhole(folder / "seeds.csv", text);
  return ReadSeeds(folder / "seeds.csv");
}

/// For an ocean with levels from 100 m down to 5 m, whose x has `units`.
std::vector<Vector3> SeedsIn(const std::string& text, const std::string& units = "") {
  Geometry ocean;
  ocean.Axes[0].Units = units;
  ocean.Axes[2] = {"depth", "m", AxisKind::Plain, {-100, -5}, true, 1, true};
  Report report;
  return TableIn(text).PlacesIn({ocean, {}, report}, SeedCoordinates::Grid, "ocean.nc", report);
}

TEST(SeedFile, ATableReadsTheSameHoweverItWasSaved) {
  for (const char* text : {
           "lon,lat,depth\n-40.5,30,5\n2,1,5\n",
           "\xEF\xBB\xBF\"Latitude\",\"Longitude\"\r\n30,-40.5\r\n1,+2\r\n,,\r\n",
           "Name,lat,lon\n\"a, \"\"b\"\"\n c\",30,-40.5\nd,1,2\n",
           "sep=;\nLon (°E);Lat (°N);Depth [km]\n−40,5;30;0,005\n2;1;5e-3",
           "x\ty\tz\r-40.5\t30\t-5\r2\t1\t-5\r",
           ",lon,lat,depth_m\n0,-40.5,30,5\n1,2,1,5\n",
           "# lat lon\n3e1   -4.05e1\n\n 1 2\n",
           "Longitude (°W),lat [degrees],Depth..m.\n40.5,30,5\n-2,1,5\n",
           "Cruise 7, leg 2\n\nlon;lat\n-40,5;30\n2;1\n",
           "longitude,latitude,depth\ndegrees_east,degrees_north,km\n-40.5,30,0.005\n2,1,0.005\n",
           "-40.5, 30, -5\n2, 1, -5\n",
           "\"Points:0\",\"Points:1\",\"Points:2\"\n-40.5,30,-5\n2,1,-5\n",
       })
    EXPECT_EQ(SeedsIn(text), (std::vector<Vector3>{{-40.5, 30, -5}, {2, 1, -5}})) << text;
}

TEST(SeedFile, OtherColumnsBecomeNumbersOrTexts) {
  const SeedTable table = TableIn("date,time,x,y,mass,tag,site\n"
                                  "2001-02-03,06:00,1,2,0.5,007,\"the \"\"Rock\"\", N\"\n"
                                  "2001-02-30,00:00,1,2,,12,\n");
  using Texts = std::vector<std::string>;
  EXPECT_EQ(table.Find("Date")->Texts, (Texts{"2001-02-03 06:00", "2001-02-30 00:00"}));
  EXPECT_THAT(table.Find("mass")->Numbers, testing::ElementsAre(0.5, testing::IsNan()));
  EXPECT_EQ(table.Find("tag")->Texts, (Texts{"007", "12"}));
  EXPECT_EQ(table.Find("site")->Texts, (Texts{"the \"Rock\", N", ""}));

  TimeAxis clock;
  clock.Dates = TimeUnits::Parse("days since 2001-02-01", Calendar::Days360);
  EXPECT_EQ(table.TimesOn(clock), (std::vector{2.25, 29.0}));
  clock.Dates = TimeUnits::Parse("days since 2001-02-01", Calendar::Standard);
  EXPECT_THAT(MessageOf([&] { table.TimesOn(clock); }),
              HasSubstr("seeds.csv, line 3: \"2001-02-30"));
}

TEST(SeedFile, DatesWithTheYearLastReadIfTheColumnTellsTheOrder) {
  for (const char* rows :
       {"1,2,3.4.2001\n", "1,2,3/4/2001\n1,2,13/4/2001\n", "1,2,4/3/2001\n1,2,4/13/2001\n"})
    EXPECT_EQ(TableIn(std::string("x,y,date\n") + rows).Find("Date")->Texts[0], "2001-4-3") << rows;
}

TEST(SeedFile, LongitudesAreNotTakenForKilometres) {
  EXPECT_THAT(MessageOf([&] { SeedsIn("lon,lat\n5,60\n", "km"); }),
              HasSubstr("coordinates of its own, in km"));
}

TEST(SeedFile, AMistakeIsNamedWithItsLine) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "has no seeds"},
           {"a,b\n1,2\n", "line 1: the columns are a, b"},
           {"x,y\n1,2\n3\n", "line 3: column 2 has \"\""},
           {"x,y\n1,5,2,5\n", "line 2: there are 4 values for 2 columns"},
           {"x,y\n1,30N\n", "line 2: column 2 has \"30N\""},
           {"x,y\n\"1,2\n", "line 2: a quotation mark is not closed"},
           {"x,y,z,depth\n1,2,3,4\n", "\"depth\" gives a coordinate that an earlier one has"},
           {"x,y,pressure\n1,2,3\n", "are not given as pressure"},
           {"x,y,time\n1,2,3\n1,2,2001-01-01\n", "line 3: this seed starts at \"2001-01-01\""},
           {"x,y,date\n1,2,2001-01-01\n1,2,3/4/2001\n", "line 3: \"3/4/2001\" may have the day"},
           {"x,y,date\n1,2,36892.25\n", "line 2: the date is 36892.25"},
           {"x,y,date\n1,2,soon\n", "line 2: \"soon\" is no time"},
           {"lon,lat\n20,120\n", "line 2: the latitude is 120"},
           {std::string("\xFF\xFEx\0,\0", 6), "not UTF-8"},
       }) {
    const std::string& content = text;
    EXPECT_THAT(MessageOf([&] { SeedsIn(content); }),
                testing::AllOf(HasSubstr("seeds.csv"), HasSubstr(message)));
  }
}

} // namespace
} // namespace sluice::test
