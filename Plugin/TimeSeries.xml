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
        <InputArrayDomain name="input_array" attribute_type="point" number_of_components="1"/>
        <Documentation>Image data, a rectilinear or a structured grid, or a Sluice Reader that loads on demand.</Documentation>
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
      <Property name="CollectReport" command="CollectReport" panel_visibility="never"/>
      <PropertyGroup label="Isosurfaces">
        <Property name="ContourValues"/>
      </PropertyGroup>
      <Hints>
        <ShowInMenu category="Sluice" icon=":/Sluice/Contour.svg"/>
      </Hints>
    </SourceProxy>
    <SourceProxy name="SluiceTemporalStatistics" label="Sluice Temporal Statistics" class="vtkSluiceTemporalStatistics">
      <Documentation short_help="Statistics over years, seasons, months or all time.">
        Statistics of each point and cell array, with one output step per period. Invalid samples
        are skipped.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type" on_demand="0" needs="time">
          <DataType value="vtkDataObject"/>
        </SluiceInputDomain>
        <Documentation>Any data with time steps and a fixed mesh.</Documentation>
      </InputProperty>
      <DoubleVectorProperty name="TimestepValues" repeatable="1" information_only="1">
        <TimeStepsInformationHelper/>
      </DoubleVectorProperty>
      <IntVectorProperty name="Period" command="SetPeriod" number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="All"/>
          <Entry value="1" text="Year"/>
          <Entry value="2" text="Season"/>
          <Entry value="3" text="Month"/>
          <Entry value="4" text="Day"/>
          <Entry value="5" text="Steps"/>
        </EnumerationDomain>
        <Documentation>What makes one output step. DJF takes the December before.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="PeriodSteps" command="SetPeriodSteps" number_of_elements="1" default_values="1">
        <IntRangeDomain name="range" min="1"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Period" value="5"/>
        </Hints>
        <Documentation>The steps in each run.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Climatology" command="SetClimatology" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Period" values="2 3 4"/>
        </Hints>
        <Documentation>Pool the same season, month or day over all years.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Weighting" command="SetWeighting" number_of_elements="1" default_values="2">
        <EnumerationDomain name="enum">
          <Entry value="2" text="Auto"/>
          <Entry value="0" text="Equal"/>
          <Entry value="1" text="Duration"/>
        </EnumerationDomain>
        <Documentation>How much each step counts in the average and the standard deviation. Auto goes by the time that it stands for, to which a gap adds nothing.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="DropIncomplete" command="SetDropIncomplete" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Period" values="1 2 3 4 5"/>
        </Hints>
        <Documentation>Leave out the periods that the data covers only in part.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeAverage" command="SetComputeAverage" number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_average.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeMinimum" command="SetComputeMinimum" number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_minimum.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeMaximum" command="SetComputeMaximum" number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_maximum.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeStandardDeviation" command="SetComputeStandardDeviation"
        number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_stddev, divided by n.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeSum" command="SetComputeSum"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_sum, which is never weighted.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeCount" command="SetComputeCount"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>Add X_count, the number of valid samples.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="CompartmentSize" command="SetCompartmentSize"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>Ranks that work on one step together. 0 leaves it to the cost model.</Documentation>
      </IntVectorProperty>
      @Report@
      <PropertyGroup label="Periods">
        <Property name="Period"/>
        <Property name="PeriodSteps"/>
        <Property name="Climatology"/>
        <Property name="Weighting"/>
        <Property name="DropIncomplete"/>
      </PropertyGroup>
      <PropertyGroup label="Statistics">
        <Property name="ComputeAverage"/>
        <Property name="ComputeMinimum"/>
        <Property name="ComputeMaximum"/>
        <Property name="ComputeStandardDeviation"/>
        <Property name="ComputeSum"/>
        <Property name="ComputeCount"/>
      </PropertyGroup>
      <PropertyGroup label="Ranks">
        <Property name="CompartmentSize"/>
      </PropertyGroup>
      <Hints>
        <ShowInMenu category="Sluice" icon=":/Sluice/Statistics.svg"/>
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
        Writes all steps: any data as a .pvd, or a grid as CF NetCDF or HDF5.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type" on_demand="0">
          <DataType value="vtkDataObject"/>
        </SluiceInputDomain>
        <Documentation>What to write.</Documentation>
      </InputProperty>
      <StringVectorProperty name="FileName" command="SetFileName" number_of_elements="1" panel_visibility="never">
        <Documentation>It ends in .pvd, .nc or .h5. NAME.spvd writes NAME.pvd.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="Resume" command="SetResume" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>Keep the steps that an earlier run with these settings has finished.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="CompartmentSize" command="SetCompartmentSize" number_of_elements="1" default_values="0">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>Ranks that work on one step together. 0 leaves it to the cost model.</Documentation>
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
        <WriterFactory extensions="nc h5 spvd" file_description="All time steps (Sluice)"/>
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
