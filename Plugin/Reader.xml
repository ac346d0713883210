<ServerManagerConfiguration>
  <ProxyGroup name="sources">
    <SourceProxy name="SluiceReader" label="Sluice Reader" class="vtkSluiceReader">
      <Documentation short_help="Reads gridded NetCDF, whole or on demand.">
        Reads gridded NetCDF. x is longitude, y latitude, and z points up. Values are unpacked,
        and invalid ones are NaN. Sluice's filters fetch from it only the blocks that they need.
      </Documentation>
      <StringVectorProperty name="FileNames" label="File Names" command="AddFileName"
        clean_command="ClearFileNames" repeat_command="1" number_of_elements="0"
        number_of_elements_per_command="1" animateable="0" panel_visibility="never">
        <FileListDomain name="files"/>
        <Documentation>The file to read.</Documentation>
      </StringVectorProperty>
      <DoubleVectorProperty name="TimestepValues" information_only="1" repeatable="1">
        <TimeStepsInformationHelper/>
      </DoubleVectorProperty>
      <StringVectorProperty name="PointArrayInfo" information_only="1">
        <ArraySelectionInformationHelper attribute_name="Point"/>
      </StringVectorProperty>
      <StringVectorProperty name="PointArrayStatus" label="Point Arrays" command="SetPointArrayStatus"
        clean_command="ClearPointArrayStatus" repeat_command="1" number_of_elements="0"
        number_of_elements_per_command="2" element_types="2 0" information_property="PointArrayInfo">
        <ArraySelectionDomain name="array_list">
          <RequiredProperties>
            <Property name="PointArrayInfo" function="ArrayList"/>
          </RequiredProperties>
        </ArraySelectionDomain>
        <Documentation>The variables to load. Vectors is the assembled vector.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="VectorComponents" label="Vector Components" command="AddVectorComponent"
        clean_command="ClearVectorComponents" repeat_command="1" number_of_elements="0"
        number_of_elements_per_command="1" panel_visibility="advanced">
        <Documentation>The two or three variables that make Vectors. If empty, they are found by their names.</Documentation>
      </StringVectorProperty>
      <DoubleVectorProperty name="VerticalScale" label="Vertical Scale" command="SetVerticalScale"
        number_of_elements="1" default_values="1">
        <Documentation>Stretches z. Tracers take seeds and give lines in the stretched space.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="Loading" label="Loading" command="SetLoading"
        number_of_elements="1" default_values="2">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Full"/>
          <Entry value="1" text="On Demand"/>
          <Entry value="2" text="Auto"/>
        </EnumerationDomain>
        <Documentation>On Demand puts out only an outline, and lets Sluice's filters fetch blocks. Auto does so when a step exceeds the memory budget of all ranks.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="MemoryBudget" label="Memory Budget" command="SetMemoryBudget"
        number_of_elements="1" default_values="0">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>MiB per rank for blocks and I/O buffers. 0 shares out a quarter of the node's memory.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="DiskCache" label="Disk Cache" command="SetDiskCache"
        number_of_elements="1" default_values="3">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Off"/>
          <Entry value="1" text="On"/>
          <Entry value="2" text="Stage All"/>
          <Entry value="3" text="Auto"/>
        </EnumerationDomain>
        <Documentation>On keeps what was fetched on local disk. Stage All copies the step there first. Auto keeps it if the source is compressed or slower than that disk.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="CacheDirectory" label="Cache Directory" command="SetCacheDirectory"
        number_of_elements="1" default_values="" panel_visibility="advanced">
        <Documentation>A folder on local disk. If empty, SLUICE_CACHE_DIR or else /var/tmp.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="CacheSize" label="Cache Size" command="SetCacheSize"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>MiB that the disk tier may hold. 0 is a quarter of the free space.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="BlockSize" label="Block Size" command="SetBlockSize"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>Cells per block edge; 0 is automatic. It changes speed, never results.</Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Memory and Cache">
        <Property name="Loading"/>
        <Property name="MemoryBudget"/>
        <Property name="DiskCache"/>
        <Property name="CacheDirectory"/>
        <Property name="CacheSize"/>
        <Property name="BlockSize"/>
      </PropertyGroup>
      <StringVectorProperty name="Report" command="GetReport" information_only="1"
        number_of_elements="1" panel_visibility="never"/>
      <Property name="CollectReport" command="CollectReport" panel_visibility="never"/>
      <Property name="Reload" command="Reload" panel_visibility="never"/>
      <Hints>
        <ReaderFactory extensions="nc nc3 nc4 cdf netcdf" file_description="Gridded data (Sluice)"/>
        <ReloadFiles property="Reload"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
