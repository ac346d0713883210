#include "Core/Formats/Hdf5Pages.h"

#include "Core/Formats/Formats.h"

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

#include <limits>

namespace sluice::hdf5 {
namespace {

/// What the library holds of an open file. It knows the first member only.
struct DriverFile {
  H5FD_t Public;
  PagedFile* Pages;
  haddr_t End;
};

DriverFile& Own(const H5FD_t* file) {
  return *reinterpret_cast<DriverFile*>(const_cast<H5FD_t*>(file));
}

H5FD_class_t MakeDriver() {
  H5FD_class_t driver{};
#if H5_VERSION_GE(1, 13, 0)
  driver.version = H5FD_CLASS_VERSION;
  driver.value = 21'324;
#endif
  driver.name = "sluice_pages";
  driver.maxaddr = std::numeric_limits<std::int64_t>::max();
  driver.fc_degree = H5F_CLOSE_STRONG;
  driver.fapl_size = sizeof(void*);
  driver.open = [](const char* name, unsigned, hid_t access, haddr_t) -> H5FD_t* {
    PagedFile* pages = *static_cast<PagedFile* const*>(H5Pget_driver_info(access));
    return pages->Source().Path() == name ? &(new DriverFile{{}, pages, 0})->Public : nullptr;
  };
  driver.close = [](H5FD_t* file) {
    delete &Own(file);
    return herr_t{0};
  };
  driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return Own(file).End; };
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
    Own(file).End = end;
    return herr_t{0};
  };
  driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) -> haddr_t {
    return Identify(Own(file).Pages->Source().Path()).Size;
  };
  driver.read = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t offset, std::size_t size, void* data) {
    try {
      Own(file).Pages->Read(static_cast<std::int64_t>(offset), size, static_cast<char*>(data));
      return herr_t{0};
    } catch (const std::exception&) {
      return herr_t{-1};
    }
  };
  driver.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, std::size_t, const void*) {
    return herr_t{-1};
  };
  return driver;
}

} // namespace

PagedFile::PagedFile(const File& file, const std::string& head) : Content(file) {
  (Pages[0] = head).resize(PageBytes);
}

Handle PagedFile::Access() {
  static const H5FD_class_t description = MakeDriver();
  static hid_t driver = -1;
  if (H5Iis_valid(driver) <= 0)
    driver = H5FDregister(&description);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  const PagedFile* self = this;
  if (H5Pset_driver(access, driver, &self) < 0)
    Fail(Content.Path(), "open it");
  return access;
}

const std::string& PagedFile::Page(std::int64_t number) {
  constexpr std::size_t mostPages = 256;
  if (Pages.count(number) == 0) {
    std::string page(PageBytes, 0);
    Content.ReadSome(number * PageBytes, page.data(), page.size());
    if (Pages.size() == mostPages)
      Pages.clear();
    Pages[number] = std::move(page);
  }
  return Pages[number];
}

void PagedFile::Read(std::int64_t offset, std::size_t size, char* data) {
  if (size > PageBytes) {
    std::fill(data + Content.ReadSome(offset, data, size), data + size, 0);
    return;
  }
  for (std::size_t done = 0; done < size;) {
    const std::int64_t at = offset + static_cast<std::int64_t>(done);
    done += Page(at / PageBytes).copy(data + done, size - done, at % PageBytes);
  }
}

} // namespace sluice::hdf5
