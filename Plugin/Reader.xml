<ServerManagerConfiguration>
  <ProxyGroup name="sources">
    <SluiceReaderProxy name="SluiceReader" label="Sluice Reader" class="vtkSluiceReader">
      <Documentation short_help="Reads series of NetCDF, HDF5, Zarr, GRIB and other files, whole or on demand.">
        Reads series of NetCDF, HDF5, Zarr, GRIB, XDMF, VTK XML and raw files. x is longitude, y latitude, and z points up. Values are unpacked,
        and invalid ones are NaN. Sluice's filters fetch from it only the blocks that they need.
      </Documentation>
      <StringVectorProperty name="FileNames" command="AddFileName"
        clean_command="ClearFileNames" repeat_command="1" number_of_elements="0"
        number_of_elements_per_command="1" animateable="0" panel_visibility="never">
        <FileListDomain name="files"/>
        <Documentation>Files, folders, glob patterns or URLs, in any order. They may split time, variables and space.</Documentation>
      </StringVectorProperty>
      <DoubleVectorProperty name="TimestepValues" information_only="1" repeatable="1">
        <TimeStepsInformationHelper/>
      </DoubleVectorProperty>
      <!-- Whether the files have several grids, several levels, longitudes and latitudes, and time. -->
      <IntVectorProperty name="Traits" command="GetTraits" information_only="1"
        number_of_elements="4" default_values="1 1 1 1"/>
      <StringVectorProperty name="Status" command="GetStatus" information_only="1" number_of_elements="1"
        default_values="" panel_visibility="default" panel_widget="sluice_status"/>
      <StringVectorProperty name="PointArrayInfo" information_only="1">
        <ArraySelectionInformationHelper attribute_name="Point"/>
      </StringVectorProperty>
      <StringVectorProperty name="PointArrayStatus" label="Point Arrays" command="SetPointArrayStatus"
        clean_command="ClearPointArrayStatus" repeat_command="1" number_of_elements="0"
        number_of_elements_per_command="2" element_types="2 0" information_property="PointArrayInfo">
        <SluiceArraySelectionDomain name="array_list">
          <RequiredProperties>
            <Property name="PointArrayInfo" function="ArrayList"/>
          </RequiredProperties>
        </SluiceArraySelectionDomain>
        <Documentation>The variables to load. Vectors is the assembled vector.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="VectorComponents" command="AddVectorComponent"
        clean_command="ClearVectorComponents" repeat_command="1" number_of_elements="0"
        number_of_elements_per_command="1" panel_widget="sluice_components">
        <Hints>
          <ShowLabel/>
        </Hints>
        <Documentation>The two or three variables that make Vectors, along x, y and z. By default they are found by their names.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="VectorBasis" command="SetVectorBasis"
        number_of_elements="1" default_values="2" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Grid"/>
          <Entry value="1" text="East North"/>
          <Entry value="2" text="Auto"/>
        </EnumerationDomain>
        <Documentation>Whether the components lie along the grid's own axes, or east and north. Auto goes by their names.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="GridInfo" command="GetGridNames" information_only="1" si_class="vtkSIDataArrayProperty"/>
      <StringVectorProperty name="Grid" command="SetGrid" number_of_elements="1" default_values="Auto">
        <StringListDomain name="list">
          <RequiredProperties>
            <Property name="GridInfo" function="StringInfo"/>
          </RequiredProperties>
        </StringListDomain>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Traits" value="1" index="0"/>
        </Hints>
        <Documentation>Which grid, for files with several. Auto takes the one that holds most of the selected arrays.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="Indices" command="AddIndex"
        clean_command="ClearIndices" repeat_command="1" number_of_elements="0"
        number_of_elements_per_command="1" panel_visibility="advanced">
        <Hints>
          <ShowLabel/>
        </Hints>
        <Documentation>Where to cut ensemble and other extra dimensions, as member=3; or member=mean, member=stddev. The default is 0 on each.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="Formulas" command="AddFormula" clean_command="ClearFormulas" repeat_command="1"
        number_of_elements="0" number_of_elements_per_command="1">
        <Hints>
          <ShowLabel/>
        </Hints>
        <Documentation>Variables to derive, as speed = hypot(u, v) or q = q_criterion. They are listed and used like stored ones.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="LandMask" command="SetLandMask"
        number_of_elements="1" default_values="Auto" panel_visibility="advanced">
        <Documentation>Makes land invalid. Auto takes the model's own mask, where the files have one. None takes no mask. Or name a variable that is 0 on land.</Documentation>
      </StringVectorProperty>
      <DoubleVectorProperty name="Bounds" command="SetBounds"
        number_of_elements="6" default_values="0 -1 0 -1 0 -1" panel_widget="sluice_automatic">
        <Hints>
          <Automatic from="Bounds" labels="All x;All y;All z"/>
        </Hints>
        <Documentation>Reads only the points in this box, in the flat coordinates after Vertical Scale. Two equal values of z take the nearest level. In scripts 0, -1 is all of an axis.</Documentation>
      </DoubleVectorProperty>
      <!-- Python goes by the label. ParaView would take a property named TimeRange for the data's own. -->
      <DoubleVectorProperty name="TimeSelection" label="Time Range" command="SetTimeRange"
        number_of_elements="2" default_values="0 -1" panel_widget="sluice_times">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Traits" value="1" index="3"/>
        </Hints>
        <Documentation>Lists only the steps between these times. Pick a step, or type a date. In scripts 0, -1 is all.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="Stride" command="SetStride"
        number_of_elements="3" default_values="1 1 1">
        <Documentation>Reads every n-th point along x, y and z.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="SphericalCoordinates" command="SetSphericalCoordinates"
        number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Traits" value="1" index="2"/>
        </Hints>
        <Documentation>Draws the grid on a globe of radius 1. Tracers take seeds and give lines there.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="CloseSeam" command="SetCloseSeam" number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>Draws a global grid with no gap between its last column and its first. On a globe, the first column is repeated. A flat curvilinear grid is cut there, which may change longitudes by 360.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="CoordinateSystem" command="SetCoordinateSystem"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Auto"/>
          <Entry value="1" text="Cartesian"/>
          <Entry value="2" text="Cylindrical"/>
        </EnumerationDomain>
        <Documentation>A cylindrical grid has a radius, an angle and a length, and is put out in Cartesian space. Auto goes by the axes' names and units.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="VerticalCoordinate" command="SetVerticalCoordinate" number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Auto"/>
          <Entry value="1" text="Levels"/>
        </EnumerationDomain>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Traits" value="1" index="1"/>
        </Hints>
        <Documentation>Auto puts a model's levels at their true heights or pressures, where the files have what that takes. Levels keeps the stored values.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="VerticalScale" command="SetVerticalScale" number_of_elements="1" default_values="1">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Traits" value="1" index="1"/>
        </Hints>
        <Documentation>Stretches z. Tracers take seeds and give lines in the stretched space.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="Loading" command="SetLoading" number_of_elements="1" default_values="2">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Full"/>
          <Entry value="1" text="On Demand"/>
          <Entry value="2" text="Auto"/>
        </EnumerationDomain>
        <Documentation>On Demand loads nothing, and Sluice's filters read the blocks that they need. Auto does so when a step exceeds the memory budget of all ranks.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ShowOverview" command="SetShowOverview" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>While the data is on demand, show a thinned copy with the true ranges, and not only an outline. That reads all of each step that is shown.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="MemoryBudget" command="SetMemoryBudget"
        number_of_elements="1" default_values="0" panel_widget="sluice_automatic">
        <IntRangeDomain name="range" min="0"/>
        <Hints>
          <Automatic from="MemoryBudget" labels="Auto, MiB"/>
        </Hints>
        <Documentation>MiB per rank for blocks and I/O buffers. Auto, or 0, shares out a quarter of the node's memory.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="DiskCache" command="SetDiskCache" number_of_elements="1" default_values="3">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Off"/>
          <Entry value="1" text="On"/>
          <Entry value="2" text="Stage All"/>
          <Entry value="3" text="Auto"/>
        </EnumerationDomain>
        <Documentation>On keeps what was fetched on local disk. Stage All copies the step there first. Auto keeps it if the source is compressed or slower than that disk.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="CacheDirectory" command="SetCacheDirectory"
        number_of_elements="1" default_values="" panel_visibility="advanced">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="DiskCache" values="1 2 3"/>
          <PlaceholderText>SLUICE_CACHE_DIR or /var/tmp</PlaceholderText>
        </Hints>
        <Documentation>A folder on the server's local disk. If empty, SLUICE_CACHE_DIR or else /var/tmp.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="CacheSize" command="SetCacheSize"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="DiskCache" values="1 2 3"/>
        </Hints>
        <Documentation>MiB that the disk tier may hold. 0 is a quarter of the free space.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="BlockSize" command="SetBlockSize"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>Cells per block edge; 0 is automatic. It changes speed, never results.</Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Read Less">
        <Property name="TimeSelection"/>
        <Property name="Bounds"/>
        <Property name="Stride"/>
      </PropertyGroup>
      <PropertyGroup label="Geometry">
        <Property name="SphericalCoordinates"/>
        <Property name="CloseSeam"/>
        <Property name="CoordinateSystem"/>
        <Property name="VerticalCoordinate"/>
        <Property name="VerticalScale"/>
      </PropertyGroup>
      <PropertyGroup label="Memory and Cache">
        <Property name="Loading"/>
        <Property name="ShowOverview"/>
        <Property name="MemoryBudget"/>
        <Property name="DiskCache"/>
        <Property name="CacheDirectory"/>
        <Property name="CacheSize"/>
        <Property name="BlockSize"/>
      </PropertyGroup>
      @Report@
      <Property name="Reload" command="Reload" panel_visibility="never"/>
      <Hints>
        <ReaderFactory extensions="nc nc3 nc4 cdf netcdf h5 hdf5 he5 bov sluice pvd grib grib1 grib2 grb grb1 grb2 zip zmetadata zgroup" file_description="Gridded data (Sluice)"/>
        <ReaderFactory filename_patterns="zarr.json" file_description="Zarr 3 store (Sluice)"/>
        <ReaderFactory extensions="zarr" is_directory="1" file_description="Zarr store (Sluice)"/>
        <!-- ParaView tries patterns on files and folders alike, so "*" would offer us for every file.
          These mean any name with no dot: the first to the dialog, and the second to the reader
          factory, whose regular expressions differ. CanReadFile then decides. -->
        <ReaderFactory filename_patterns="[^.]{1,} /[^./]+$" is_directory="1"
          file_description="Folder of gridded data (Sluice)"/>
        <ReloadFiles property="Reload"/>
      </Hints>
    </SluiceReaderProxy>
    <!-- OpenDataFile takes the first reader by name that fits, and scripts count on ParaView's own for these
      files. So they are offered under a name that comes after those. -->
    <SluiceReaderProxy name="xmlSluiceReader" label="Sluice XML Reader" class="vtkSluiceReader" base_proxygroup="sources"
      base_proxyname="SluiceReader">
      <Documentation short_help="The Sluice Reader, for XDMF and VTK's XML files.">
        The Sluice Reader, as File Open offers it for XDMF and VTK's XML files.
      </Documentation>
      <Hints>
        <ReaderFactory extensions="xmf xdmf vti vtr vts vtu pvti pvtr pvts pvtu" file_description="XDMF and VTK XML (Sluice)"/>
        <ReloadFiles property="Reload"/>
      </Hints>
    </SluiceReaderProxy>
    <SourceProxy name="SluiceSeedReader" label="Sluice Seed Reader" class="vtkSluiceSeedReader">
      <Documentation short_help="Reads a CSV file of seeds, with their depths and dates.">
        Reads a release table for the tracers. It finds its columns by name: lon, lat and depth, height or pressure;
        or x, y and z; and time or date. Other columns become arrays, which the path tracer copies to its lines.
      </Documentation>
      <StringVectorProperty name="FileName" command="SetFileName" number_of_elements="1" animateable="0">
        <FileListDomain name="files"/>
        <Documentation>A CSV file.</Documentation>
      </StringVectorProperty>
      <Hints>
        <ShowInMenu category="Sluice"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
