<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="SluiceFractalDimension" label="Sluice Fractal Dimension" class="vtkSluiceFractalDimension">
      <Documentation short_help="The box-counting dimension of level sets.">
        Counts the boxes of 1, 2, 4... cells that each level set crosses, and fits its dimension.
        Behind a Sluice Reader the grid may be larger than memory.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <SluiceInputDomain name="input_type">
          <DataType value="vtkImageData"/>
          <DataType value="vtkRectilinearGrid"/>
          <DataType value="vtkStructuredGrid"/>
          <DataType value="vtkUniformGridAMR"/>
        </SluiceInputDomain>
        <InputArrayDomain name="input_array" attribute_type="any" number_of_components="1"/>
        <Documentation>A grid, AMR, blocks of image data, or a Sluice Reader that loads on demand.</Documentation>
      </InputProperty>
      <StringVectorProperty name="SelectInputScalars" label="Contour By" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2" animateable="0">
        <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="input_array">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>The scalar. Values on cells count as points at their centres.</Documentation>
      </StringVectorProperty>
      <DoubleVectorProperty name="ContourValues" label="Isosurfaces" command="AddValue" clean_command="ClearValues"
        repeat_command="1" number_of_elements="0" number_of_elements_per_command="1" animateable="1">
        <ArrayRangeDomain name="scalar_range">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
            <Property name="SelectInputScalars" function="ArraySelection"/>
          </RequiredProperties>
        </ArrayRangeDomain>
        <Documentation>The values whose level sets are measured.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="Regions" command="SetRegions" number_of_elements="3" default_values="1 1 1">
        <IntRangeDomain name="range" min="1 1 1"/>
        <Documentation>Cuts the domain into this many parts along each axis, for a row each.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="Report" command="GetReport" information_only="1"
        number_of_elements="1" panel_visibility="never"/>
      <PropertyGroup label="Isosurfaces">
        <Property name="ContourValues"/>
      </PropertyGroup>
      <Hints>
        <ShowInMenu category="Sluice" icon=":/Sluice/Fractal.svg"/>
        <View type="SpreadSheetView"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
