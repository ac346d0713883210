<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="SluiceContour" label="Sluice Contour" class="vtkSluiceContour">
      <Documentation short_help="Isosurfaces that leave out invalid cells.">
        Isosurfaces of a grid, or isolines of a flat one. Nothing comes from a cell with an invalid
        corner. Behind a Sluice Reader the grid may be larger than memory.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type">
          <DataType value="vtkImageData"/>
          <DataType value="vtkRectilinearGrid"/>
          <DataType value="vtkStructuredGrid"/>
        </SluiceInputDomain>
        <InputArrayDomain name="input_array" attribute_type="any-except-field" number_of_components="1"/>
        <Documentation>Image data, rectilinear or structured grids, also as blocks or AMR; or a Sluice Reader that loads on demand.</Documentation>
      </InputProperty>
      @ContourBy@
      <IntVectorProperty name="ComputeNormals" command="SetComputeNormals" number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add normals, from the gradient of the valid values.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeScalars" command="SetComputeScalars"
        number_of_elements="1" default_values="1" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>Add the contoured scalar.</Documentation>
      </IntVectorProperty>
      @Isosurfaces@
      @Report@
      <PropertyGroup label="Isosurfaces">
        <Property name="ContourValues"/>
      </PropertyGroup>
      <Hints>
        <ShowInMenu category="Sluice" icon=":/Sluice/Contour.svg"/>
      </Hints>
    </SourceProxy>
    <SourceProxy name="SluiceAnnotateDate" label="Sluice Annotate Date" class="vtkSluiceAnnotateDate">
      <Documentation short_help="Shows the date of the step in the view.">
        Shows the date of the step, in the files' own calendar, or the name of a season.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type" needs="date"/>
        <Documentation>Data with the field array Date.</Documentation>
      </InputProperty>
      <StringVectorProperty name="Prefix" command="SetPrefix" number_of_elements="1" default_values="">
        <Documentation>Text to show before the date.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="TimeOfDay" command="SetTimeOfDay" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Show hours, minutes and seconds too.</Documentation>
      </IntVectorProperty>
      <Hints>
        <Visibility replace_input="0"/>
        <OutputPort index="0" name="Output-0" type="text"/>
        <ShowInMenu category="Sluice" icon=":/Sluice/Date.svg"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
  <ProxyGroup name="writers">
    <WriterProxy name="SluiceSeriesWriter" label="Sluice Series Writer" class="vtkSluiceSeriesWriter" supports_parallel="1">
      <Documentation short_help="Writes every time step, in parallel over time.">
        Writes all steps: any data as a .pvd, a grid as CF NetCDF or HDF5, or a table as CSV.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type">
          <DataType value="vtkDataObject"/>
        </SluiceInputDomain>
        <Documentation>What to write.</Documentation>
      </InputProperty>
      <StringVectorProperty name="FileName" command="SetFileName" number_of_elements="1" panel_visibility="never">
        <Documentation>It ends in .pvd, .nc, .h5, .zarr or .csv. NAME.spvd writes NAME.pvd.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="Resume" command="SetResume" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Keep the steps that an earlier run with these settings has finished.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="CompartmentSize" command="SetCompartmentSize" number_of_elements="1" default_values="0">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>Ranks that work on one step together. 0 leaves it to the cost model.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="CompressionLevel" command="SetCompressionLevel" number_of_elements="1" default_values="0">
        <IntRangeDomain name="range" min="0" max="9"/>
        <Documentation>From 1 to 9, a grid is written as compressed NetCDF-4.</Documentation>
      </IntVectorProperty>
      <Property name="Write" command="Write" panel_visibility="never"/>
      <StringVectorProperty name="Recipe" command="SetRecipe" number_of_elements="1" panel_visibility="never"/>
      <StringVectorProperty name="InputFiles" command="AddInputFile" clean_command="ClearInputFiles"
        repeat_command="1" number_of_elements="0" number_of_elements_per_command="1" panel_visibility="never"/>
      <IntVectorProperty name="Scripted" command="SetScripted" number_of_elements="1" default_values="0"
        panel_visibility="never"/>
      @Report@
      <StringVectorProperty name="Failure" command="GetFailure" information_only="1"
        number_of_elements="1" panel_visibility="never"/>
      <Hints>
        <InitializationHelper class="vtkSluiceRecipeHelper"/>
        <WriterFactory extensions="nc h5 zarr spvd" file_description="All time steps (Sluice)"/>
      </Hints>
    </WriterProxy>
  </ProxyGroup>
  <ProxyGroup name="sluice_internal">
    <Proxy name="Errors" class="vtkSluiceErrors" processes="client|dataserver">
      <Property name="Take" command="Take"/>
      <StringVectorProperty name="Messages" command="GetMessages" information_only="1" si_class="vtkSIDataArrayProperty"/>
    </Proxy>
    <Proxy name="Team" class="vtkSluiceTeam">
      <IntVectorProperty name="Size" command="SetSize" number_of_elements="1" default_values="1"/>
      <ProxyProperty name="Source" command="SetSource" null_on_empty="1"/>
      <IntVectorProperty name="Standing" command="GetStanding" information_only="1" number_of_elements="3"
        default_values="0 1 -1"/>
      <Property name="Form" command="Form"/>
      <Property name="Dissolve" command="Dissolve"/>
      <Property name="Deal" command="Deal"/>
      <Property name="Claim" command="Claim"/>
    </Proxy>
  </ProxyGroup>
</ServerManagerConfiguration>
