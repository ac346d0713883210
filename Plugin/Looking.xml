<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="SluiceSlice" label="Sluice Slice" class="vtkSluiceSlice">
      <Documentation short_help="A plane through a grid of any size.">
        Cuts a grid with a plane, at full resolution. Of a grid that is on demand, it reads only what it cuts.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type">
          <DataType value="vtkImageData"/>
          <DataType value="vtkRectilinearGrid"/>
          <DataType value="vtkStructuredGrid"/>
        </SluiceInputDomain>
        <Documentation>Image data, a rectilinear or a structured grid, loaded or on demand.</Documentation>
      </InputProperty>
      <ProxyProperty name="CutFunction" label="Slice Type" command="SetPlane">
        <ProxyGroupDomain name="groups">
          <Group name="implicit_functions"/>
        </ProxyGroupDomain>
        <ProxyListDomain name="proxy_list">
          <Proxy group="implicit_functions" name="Plane"/>
        </ProxyListDomain>
        <Documentation>The plane.</Documentation>
      </ProxyProperty>
      @Report@
      <Hints>
        <ShowInMenu category="Sluice" icon=":/Sluice/Slice.svg"/>
      </Hints>
    </SourceProxy>
    <SourceProxy name="SluiceOverview" label="Sluice Overview" class="vtkSluiceOverview">
      <Documentation short_help="A thinned copy of a grid of any size.">
        Keeps every few points of a grid, so that it can be shown, and every filter takes it.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type">
          <DataType value="vtkImageData"/>
          <DataType value="vtkRectilinearGrid"/>
          <DataType value="vtkStructuredGrid"/>
        </SluiceInputDomain>
        <Documentation>A Sluice Reader, or its statistics or anomalies.</Documentation>
      </InputProperty>
      <IntVectorProperty name="MaximumPoints" command="SetMaximumPoints" number_of_elements="1" default_values="2000000">
        <IntRangeDomain name="range" min="8"/>
        <Documentation>The most points to keep.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeRanges" command="SetComputeRanges" number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>Read all of the step, and add the true range of each array X as the field array X_range.</Documentation>
      </IntVectorProperty>
      @Report@
      <Hints>
        <RepresentationType view="RenderView" type="Surface"/>
        <ShowInMenu category="Sluice" icon=":/Sluice/Overview.svg"/>
      </Hints>
    </SourceProxy>
    <SourceProxy name="SluiceCoastlines" label="Sluice Coastlines" class="vtkSluiceCoastlines">
      <Documentation short_help="Draws the coasts on a grid of any size.">
        Draws coasts on top of a grid: those of its own land mask, or the Earth's, from GSHHG (Wessel and Smith).
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type">
          <DataType value="vtkImageData"/>
          <DataType value="vtkRectilinearGrid"/>
          <DataType value="vtkStructuredGrid"/>
          <DataType value="vtkUnstructuredGrid"/>
        </SluiceInputDomain>
        <Documentation>A Sluice Reader, or its statistics or anomalies.</Documentation>
      </InputProperty>
      <IntVectorProperty name="Origin" command="SetOrigin" number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Auto"/>
          <Entry value="1" text="Mask"/>
          <Entry value="2" text="GSHHG"/>
        </EnumerationDomain>
        <Documentation>Mask outlines the invalid points of the top level. GSHHG gives the Earth's coasts. Auto takes the mask if there are such points.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="GshhgFolder" label="Gshhg Folder" command="SetGshhgFolder" number_of_elements="1"
        default_values="/usr/share/gmt-gshhg" panel_visibility="advanced">
        <Documentation>The server's folder with binned_GSHHS_l.nc and binned_GSHHS_i.nc.</Documentation>
      </StringVectorProperty>
      @Report@
      <Hints>
        <Visibility replace_input="0"/>
        <ShowInMenu category="Sluice" icon=":/Sluice/Coastlines.svg"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
