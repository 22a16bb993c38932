// HDF5 and netCDF results, written by their own libraries.
#include "tests/tool/compare/results.h"
#include "tool/results/read/form.h"

#include <ctime>
#include <hdf5.h>
#include <netcdf.h>

namespace mixtune {
namespace {

using testing::HasSubstr;

struct Dataset {
  std::string name;
  std::vector<hsize_t> shape;
  std::vector<double> values;
  hid_t type = H5T_NATIVE_DOUBLE;
  std::vector<hsize_t> chunk; ///< Compressed, if there is one.
  std::map<std::string, double> attributes;
};

class Datasets : public Results {
protected:
  std::string hdf5(const std::vector<Dataset> &datasets, const std::function<void(hid_t)> &more = {}) {
    const hid_t file = H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    for (const Dataset &each : datasets) {
      const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
      if (!each.chunk.empty()) H5Pset_chunk(creation, each.chunk.size(), each.chunk.data());
      if (!each.chunk.empty()) H5Pset_deflate(creation, 1);
      const hid_t space = H5Screate_simple(each.shape.size(), each.shape.data(), nullptr);
      const hid_t dataset = H5Dcreate2(file, each.name.c_str(), each.type, space, links, creation, H5P_DEFAULT);
      const hid_t given = H5Tget_class(each.type) <= H5T_FLOAT ? H5T_NATIVE_DOUBLE : each.type;
      if (!each.values.empty()) H5Dwrite(dataset, given, H5S_ALL, H5S_ALL, H5P_DEFAULT, each.values.data());
      for (const auto &[name, value] : each.attributes) {
        const hid_t attribute = H5Acreate2(dataset, name.c_str(), H5T_NATIVE_DOUBLE, H5Screate(H5S_SCALAR), 0, 0);
        H5Awrite(attribute, H5T_NATIVE_DOUBLE, &value);
        H5Aclose(attribute);
      }
      H5Dclose(dataset);
    }
    if (more) more(file);
    H5Fclose(file);
    return read_file(path_);
  }

  /// A variable "u" of two values in each record.
  std::string netcdf(int format, nc_type type, const std::vector<double> &values,
                     const std::map<std::string, double> &attributes = {}) {
    int file = 0;
    int variable = 0;
    std::array<int, 2> dimensions{};
    nc_create(path_.c_str(), format, &file);
    nc_def_dim(file, "time", NC_UNLIMITED, dimensions.data());
    nc_def_dim(file, "x", 2, &dimensions[1]);
    nc_def_var(file, "u", type, 2, dimensions.data(), &variable);
    for (const auto &[name, value] : attributes)
      nc_put_att_double(file, variable, name.c_str(), name == "_FillValue" ? type : NC_DOUBLE, 1, &value);
    const std::string history = "file " + std::to_string(++files_);
    nc_put_att_text(file, NC_GLOBAL, "history", history.size(), history.data());
    nc_enddef(file);
    const std::array<std::size_t, 2> first{};
    const std::array<std::size_t, 2> extents{values.size() / 2, 2};
    nc_put_vara_double(file, variable, first.data(), extents.data(), values.data());
    nc_close(file);
    return read_file(path_);
  }

  const Check snap{.source = "snap", .rel = 1e-6};
  const std::array<int, 4> formats{0, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4};

private:
  std::filesystem::path path_ = scratch.path() / "written";
  int files_ = 0;
};

TEST_F(Datasets, NameAChangedValueHoweverEachFileIsChunked) {
  Dataset field{"fields/rho", {3, 70, 60}, std::vector(3 * 70 * 60, 0.1), H5T_IEEE_F64BE, {2, 2, 2}};
  const std::string original = hdf5({field});
  field.type = H5T_NATIVE_FLOAT;
  field.chunk = {};
  EXPECT_EQ(compare(snap, original, hdf5({field})).compared, field.values.size());
  EXPECT_TRUE(compare(snap, original, hdf5({field})).passed);
  field.values[(2 * 70 * 60) + (69 * 60) + 7] = 0.2;
  const Comparison changed = compare(snap, original, hdf5({field}));
  EXPECT_EQ(changed.failed, 1);
  EXPECT_THAT(changed.reason, HasSubstr("snap:fields/rho[2,69,7]: 'fields/rho' is 0.2"));
}

TEST_F(Datasets, MustHaveTheSameNamesAndShapes) {
  const std::string original = hdf5({{"a", {2}, {1, 2}}, {"b", {}, {3}}});
  EXPECT_TRUE(compare(snap, original, hdf5({{"b", {}, {3}}, {"a", {2}, {1, 2}}})).passed);
  EXPECT_THAT(compare(snap, original, hdf5({{"a", {2}, {1, 2}}})).reason, HasSubstr("goes on with 'b'"));
  EXPECT_THAT(compare(snap, original, hdf5({{"a", {1, 2}, {1, 2}}})).reason, HasSubstr("has 'a[1,2]'"));
}

TEST_F(Datasets, QuantitiesAndIgnoreNameThemExactly) {
  const auto file = [&](double big, double small, double slope) {
    return hdf5({{"air/T", {}, {big}}, {"air/t", {}, {small}}, {"air/grad_T", {}, {slope}}});
  };
  const auto passes = [&](const Check &check) { return compare(check, file(1, 1, 1), file(1.01, 2, 2)).passed; };
  EXPECT_TRUE(passes({.source = "snap", .quantities = {{"T", 0.1}}}));
  EXPECT_FALSE(passes({.source = "snap", .quantities = {{"/air/T", 1e-3}}}));
  EXPECT_FALSE(passes({.source = "snap", .quantities = {{"air", 1}, {"t", 0.1}}}));
  EXPECT_TRUE(passes({.source = "snap", .ignore = {"/t$", "grad"}, .rel = 0.1}));
  EXPECT_THAT(refusal({.source = "snap", .quantities = {{"/T", 0.1}}}, file(1, 1, 1), file(1, 1, 1)),
              HasSubstr("its labels include 'air/T'"));
}

TEST_F(Datasets, EachHasANormOfItsOwn) {
  const auto file = [&](double small) { return hdf5({{"air/p", {2}, {1e5, 0}}, {"air/q", {2}, {2, small}}}); };
  const Comparison apart = compare({.source = "snap", .rel = 1e-3, .norm = Norm::linf}, file(0), file(1));
  EXPECT_EQ(apart.error, 0.5);
  EXPECT_EQ(apart.worst->place, "snap:air/q[1]");
  EXPECT_EQ(compare({.source = "snap", .norm = Norm::linf, .quantities = {{"air", 1e-3}}}, file(0), file(1)).error,
            1e-5);
}

TEST_F(Datasets, ReadCompoundsSequencesAndCycles) {
  const hsize_t two = 2;
  const hid_t particle = H5Tcreate(H5T_COMPOUND, 24);
  H5Tinsert(particle, "x", 0, H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, &two));
  H5Tinsert(particle, "mass", 16, H5T_NATIVE_DOUBLE);
  const auto file = [&](double x, double member) {
    return hdf5({{"g/p", {2}, {1, 2, 3, 4, x, 6}, particle}}, [&](hid_t open) {
      H5Lcreate_hard(open, "/", open, "g/up", H5P_DEFAULT, H5P_DEFAULT);
      H5Lcreate_soft("/nowhere", open, "dangling", H5P_DEFAULT, H5P_DEFAULT);
      const std::array rows{hvl_t{0, nullptr}, hvl_t{1, &member}};
      const hid_t type = H5Tvlen_create(H5T_NATIVE_DOUBLE);
      const hid_t dataset = H5Dcreate2(open, "ragged", type, H5Screate_simple(1, &two, nullptr), 0, 0, 0);
      H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows.data());
      H5Dclose(dataset);
    });
  };
  EXPECT_THAT(compare(snap, file(5, 7), file(9, 7)).reason, HasSubstr("snap:g/p[1]/x[1]: 'g/p/x' is 9"));
  EXPECT_THAT(compare(snap, file(5, 7), file(5, 8)).reason, HasSubstr("snap:ragged[1]: 'ragged' is 8"));
  EXPECT_EQ(compare({.source = "snap", .quantities = {{"mass"}}}, file(5, 7), file(9, 8)).compared, 2);
}

TEST_F(Datasets, CompareAttributesButNoTimeStamp) {
  const auto now = static_cast<double>(std::time(nullptr));
  const auto file = [&](double energy, double created) {
    return hdf5({{.name = "u", .values = {1}, .attributes = {{"energy", energy}, {"created", created}}}});
  };
  EXPECT_TRUE(compare(snap, file(2, now - 1e6), file(2, now)).passed);
  EXPECT_THAT(compare(snap, file(2, now), file(3, now)).reason, HasSubstr("'u@energy' is 3"));
  EXPECT_THAT(compare(snap, file(now - 1e8, now), file(now - 2e8, now)).reason, HasSubstr("'u@energy'"));
  EXPECT_EQ(reference(snap, file(2, now), file(2, now)).left_out().at(0).place, "snap:u@created");
}

TEST_F(Datasets, ReadEachFormatOfNetcdf) {
  for (const int format : formats) {
    const std::string original = netcdf(format, NC_DOUBLE, {0.1, 0.2, 0.3, 0.4});
    const Comparison narrow = compare(snap, original, netcdf(format, NC_FLOAT, {0.1, 0.2, 0.3, 0.4}));
    EXPECT_TRUE(narrow.passed) << narrow.reason;
    EXPECT_EQ(narrow.compared, 4);
    EXPECT_EQ(compare(snap, original, netcdf(format, NC_DOUBLE, {0.1, 0.2, 0.5, 0.4})).worst->place, "snap:u[1,0]");
  }
}

TEST_F(Datasets, FillValuesDoNotSwellANormAndPackedValuesAreUnpacked) {
  const Check norm{.source = "snap", .rel = 1e-3, .norm = Norm::l2};
  for (const int format : {0, NC_NETCDF4}) {
    const auto filled = [&](nc_type type, double first, double second) {
      return netcdf(format, type, {first, second}, {{"_FillValue", 1e20}});
    };
    EXPECT_TRUE(compare(norm, filled(NC_DOUBLE, 1, 1e20), filled(NC_FLOAT, 1, 1e20)).passed);
    EXPECT_EQ(compare(norm, filled(NC_DOUBLE, 1, 1e20), filled(NC_DOUBLE, 2, 1e20)).error, 1);
    EXPECT_THAT(compare(norm, filled(NC_DOUBLE, 1, 1e20), filled(NC_DOUBLE, 1, 5)).reason,
                HasSubstr("u[0,1]: the result has 'a value' where the original has 'the fill value'"));
    EXPECT_TRUE(compare(snap, netcdf(format, NC_SHORT, {2, 4}, {{"scale_factor", 0.5}, {"add_offset", 10}}),
                        netcdf(format, NC_SHORT, {44, 48}, {{"scale_factor", 0.25}}))
                    .passed);
  }
}

TEST_F(Datasets, AMarkerThatHasMovedFails) {
  const double rounded = static_cast<float>(1e20);
  for (const int format : {0, NC_NETCDF4})
    for (const char *name : {"_FillValue", "missing_value"}) {
      const auto marked = [&](double cell, double marker) {
        return netcdf(format, NC_DOUBLE, {1, cell}, {{name, marker}});
      };
      EXPECT_THAT(compare(snap, marked(1e20, 1e20), marked(rounded, 1e20)).reason, HasSubstr("'the fill value'"));
      EXPECT_THAT(compare(snap, marked(1e20, 1e20), marked(rounded, rounded)).reason, HasSubstr("fill value 1e+20"));
    }
}

TEST_F(Datasets, AValueMayNotCrossABoundOfTheValidRange) {
  for (const int format : {0, NC_NETCDF4}) {
    const auto bounded = [&](double value, double bound = 0.1) {
      return netcdf(format, NC_DOUBLE, {0, value}, {{"valid_max", bound}});
    };
    EXPECT_THAT(compare(snap, bounded(0.1), bounded(0.1F)).reason,
                HasSubstr("u[0,1]: the result has 'a value outside"));
    EXPECT_TRUE(compare(snap, bounded(0.3), bounded(0.3F)).passed);
    EXPECT_THAT(compare(snap, bounded(0.3), bounded(0.4)).reason, HasSubstr("u[0,1]: 'u' is 0.4"));
    EXPECT_THAT(compare(snap, bounded(0), bounded(0, 0.2)).reason, HasSubstr("'u@valid_max'"));
  }
}

TEST_F(Datasets, AnAttributeIsLeftOutOnlyWhereItDescribesStorage) {
  for (const char *name : {"scale_factor", "add_offset", "missing_value", "_energy"}) {
    const auto file = [&](double value) {
      return hdf5({{"u", {}, {1}}}, [&](hid_t open) {
        const hid_t attribute = H5Acreate2(open, name, H5T_NATIVE_DOUBLE, H5Screate(H5S_SCALAR), 0, 0);
        H5Awrite(attribute, H5T_NATIVE_DOUBLE, &value);
        H5Aclose(attribute);
      });
    };
    EXPECT_THAT(compare(snap, file(0.1), file(0.9)).reason, HasSubstr(std::string("'@") + name + "' is 0.9"));
  }
  const auto scaled = [&](double value, double scale) {
    return hdf5({{.name = "u", .values = {value}, .attributes = {{"scale_factor", scale}}}});
  };
  EXPECT_FALSE(compare(snap, scaled(0, 0.1), scaled(0, 0.9)).passed);
  EXPECT_FALSE(compare(snap, scaled(1, 0), scaled(2, 0)).passed);
}

TEST_F(Datasets, ATypeThatIsNotUnderstoodIsAnErrorUnlessItIsIgnored) {
  const hid_t opaque = H5Tcreate(H5T_OPAQUE, 8);
  const hid_t record = H5Tcreate(H5T_COMPOUND, 16);
  H5Tinsert(record, "mass", 0, H5T_NATIVE_DOUBLE);
  H5Tinsert(record, "state", 8, opaque);
  const hid_t wide = H5Tcopy(H5T_NATIVE_INT64);
  H5Tset_precision(wide, 128);
  for (const hid_t type : {opaque, record, wide, H5T_UNIX_D64LE}) {
    const std::string file = hdf5({{"odd", {}, {}, type}, {"u", {}, {1}}});
    EXPECT_THAT(refusal(snap, file, file), testing::AllOf(HasSubstr("snap:odd"), HasSubstr("cannot compare")));
    EXPECT_EQ(compare({.source = "snap", .ignore = {"odd"}, .rel = 1e-6}, file, file).compared, 1);
  }
}

TEST_F(Datasets, ComplexNumbersOfHdf5AreTwoParts) {
#if H5_VERS_MAJOR >= 2
  const auto file = [&](double part) { return hdf5({{"psi", {2}, {1, 2, 3, part}, H5T_NATIVE_DOUBLE_COMPLEX}}); };
  EXPECT_EQ(compare(snap, file(4), file(4)).compared, 4);
  EXPECT_THAT(compare(snap, file(4), file(5)).reason, HasSubstr("snap:psi[1]/i: 'psi/i' is 5"));
#else
  GTEST_SKIP() << "HDF5 has a complex type from version 2 on";
#endif
}

TEST_F(Datasets, AFileThatIsCutShortFailsEvenIfOnlyZerosAreLost) {
  for (const int format : formats) {
    const std::string whole = netcdf(format, NC_DOUBLE, {1, 0, 0, 0});
    const Reference original = reference(snap, whole, whole);
    EXPECT_EQ(original.compare(run(whole.substr(0, whole.size() - 1), snap))[0].reason, "snap: is cut short");
    for (const std::size_t size : {0, 9, 60})
      EXPECT_FALSE(original.compare(run(whole.substr(0, size), snap))[0].passed);
  }
}

TEST_F(Datasets, ADamagedOrBoundlessFileFails) {
  const std::string whole = hdf5({{"u", {99}, std::vector(99, 1.5), H5T_NATIVE_DOUBLE, {99}}});
  std::string damaged = whole;
  damaged.at(damaged.rfind("TREE")) = 'X';
  EXPECT_THAT(compare(snap, whole, damaged).reason, HasSubstr("snap: cannot be read as HDF5"));
  EXPECT_THAT(compare(snap, whole, hdf5({{"u", {1 << 30, 1 << 30}, {}, H5T_NATIVE_DOUBLE, {9, 9}}})).reason,
              HasSubstr("the limit for an array"));
}

TEST_F(Datasets, OtherBinaryFilesAreNamed) {
  const std::string image("\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\0\0\0\0", 29);
  EXPECT_THAT(refusal(snap, image, image), testing::AllOf(HasSubstr("PNG image"), HasSubstr("'command'")));
  const auto described = [&](const std::string &content) { return describe_form(run(content).out); };
  EXPECT_FALSE(described(image).readable);
  EXPECT_TRUE(described(netcdf(0, NC_FLOAT, {1, 2})).readable);
  EXPECT_EQ(described(std::string(512, ' ') + hdf5({})).form, Form::hdf5);
  EXPECT_EQ(described("CDF of the errors: 0.5").form, Form::text);
  EXPECT_EQ(described(std::string(64, '\0')).form, Form::binary);
}

} // namespace
} // namespace mixtune
