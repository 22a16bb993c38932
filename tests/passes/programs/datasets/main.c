// HDF5 and netCDF files, whose types must stay as they are.
#include <hdf5.h>
#include <netcdf.h>
#include <stdio.h>

enum { N = 4 };

static void hdf5(void) {
  double written[N] = {0.1, 0.2, 0.3, 0.4}, read[N];
  const hsize_t length = N;
  hid_t file = H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  hid_t space = H5Screate_simple(1, &length, NULL);
  hid_t set = H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, written);
  H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, read);
  printf("%.9g %d\n", read[N - 1], (int)H5Dget_storage_size(set));
  H5Dclose(set);
  H5Sclose(space);
  H5Fclose(file);
}

static void netcdf(void) {
  double written[N] = {0.5, 0.6, 0.7, 0.8}, read[N];
  int file, dimension, variable;
  nc_type type;
  nc_create("a.nc", NC_CLOBBER, &file);
  nc_def_dim(file, "n", N, &dimension);
  nc_def_var(file, "x", NC_DOUBLE, 1, &dimension, &variable);
  nc_enddef(file);
  nc_put_var_double(file, variable, written);
  nc_get_var_double(file, variable, read);
  nc_inq_vartype(file, variable, &type);
  printf("%.9g %d\n", read[N - 1], type);
  nc_close(file);
}

int main(void) {
  hdf5();
  netcdf();
  return 0;
}
