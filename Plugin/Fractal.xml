<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="SluiceFractalDimension" label="Sluice Fractal Dimension" class="vtkSluiceFractalDimension">
      <Documentation short_help="The box-counting dimension of level sets.">
        Counts the boxes of 1, 2, 4... cells that each level set crosses, and fits its dimension. Values on cells count as points at their centres.
        Behind a Sluice Reader the grid may be larger than memory.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type">
          <DataType value="vtkImageData"/>
          <DataType value="vtkRectilinearGrid"/>
          <DataType value="vtkStructuredGrid"/>
          <DataType value="vtkUniformGridAMR"/>
        </SluiceInputDomain>
        <InputArrayDomain name="input_array" attribute_type="any" number_of_components="1"/>
        <Documentation>A grid, AMR, blocks of image data, or a Sluice Reader that loads on demand.</Documentation>
      </InputProperty>
      @ContourBy@
      @Isosurfaces@
      <IntVectorProperty name="Regions" command="SetRegions" number_of_elements="3" default_values="1 1 1">
        <IntRangeDomain name="range" min="1 1 1"/>
        <Documentation>Cuts the domain into this many parts along each axis, for a row each.</Documentation>
      </IntVectorProperty>
      @Report@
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
