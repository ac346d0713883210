<ServerManagerConfiguration>
  <ProxyGroup name="sluice_internal">
    <SourceProxy name="TracerBase" class="vtkSluiceStreamTracer">
      <InputProperty name="Input" command="SetInputConnection">
        @AnySource@
        <SluiceInputDomain name="input_type">
          <DataType value="vtkDataSet"/>
        </SluiceInputDomain>
        <InputArrayDomain name="input_vectors" attribute_type="any-except-field" number_of_components="2,3"/>
        <Documentation>A Sluice Reader; or any grid, mesh, blocks or AMR with a vector on its points or cells.</Documentation>
      </InputProperty>
      <StringVectorProperty name="SelectInputVectors" label="Vectors" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2" animateable="0">
        <SluiceArrayListDomain name="array_list" attribute_type="Vectors" input_domain_name="input_vectors">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </SluiceArrayListDomain>
        <Documentation>The vector to follow. By default the input's active one, such as a Calculator's result.</Documentation>
      </StringVectorProperty>
      @Report@
    </SourceProxy>
    <SourceProxy name="StreamTracerBase" class="vtkSluiceStreamTracer" base_proxygroup="sluice_internal" base_proxyname="TracerBase">
      <IntVectorProperty name="IntegrationDirection" command="SetIntegrationDirection"
        number_of_elements="1" default_values="2">
        <EnumerationDomain name="enum">
          <Entry value="0" text="FORWARD"/>
          <Entry value="1" text="BACKWARD"/>
          <Entry value="2" text="BOTH"/>
        </EnumerationDomain>
        <Documentation>Which way to go from each seed.</Documentation>
      </IntVectorProperty>
      @Integration@
      <IntVectorProperty name="IntegrationStepUnit" command="SetIntegrationStepUnit"
        number_of_elements="1" default_values="2" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="1" text="Length"/>
          <Entry value="2" text="Cell Length"/>
          <Entry value="3" text="Time"/>
        </EnumerationDomain>
        <Documentation>The unit of the three step lengths.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="InitialStepLength" command="SetInitialStepLength"
        number_of_elements="1" default_values="0.2" panel_visibility="advanced">
        <Documentation>The first step, and every step of the fixed-step integrators.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="MinimumStepLength" command="SetMinimumStepLength"
        number_of_elements="1" default_values="0.01" panel_visibility="advanced">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="IntegratorType" value="2"/>
        </Hints>
        <Documentation>The smallest adaptive step.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="MaximumStepLength" command="SetMaximumStepLength"
        number_of_elements="1" default_values="0.5" panel_visibility="advanced">
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="IntegratorType" value="2"/>
        </Hints>
        <Documentation>The largest adaptive step.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="MaximumStreamlineLength" command="SetMaximumStreamlineLength"
        number_of_elements="1" default_values="0" panel_widget="sluice_automatic">
        <Hints>
          <Automatic from="LongestSide" labels="Auto"/>
        </Hints>
        <Documentation>A line ends at this length, in the reader's coordinates. Auto, or 0, is the domain's longest side.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="MaximumTime" command="SetMaximumTime" number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>A line ends after this much integration time. 0 is no limit.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="MaximumSteps" command="SetMaximumSteps"
        number_of_elements="1" default_values="2000" panel_visibility="advanced">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>A line ends after this many steps.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="TerminalSpeed" command="SetTerminalSpeed"
        number_of_elements="1" default_values="1e-12" panel_visibility="advanced">
        <Documentation>A line ends where the vector is no longer than this.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="Record" command="SetRecord" number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Lines"/>
          <Entry value="1" text="End Points"/>
          <Entry value="2" text="Punctures"/>
        </EnumerationDomain>
        <Documentation>Put out whole lines, where each ends, or where it crosses a plane.</Documentation>
      </IntVectorProperty>
      @Recording@
      <IntVectorProperty name="ComputeVorticity" command="SetComputeVorticity"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>Adds Vorticity, AngularVelocity and Rotation.</Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Integration">
        <Property name="IntegrationDirection"/>
        <Property name="InvalidValues"/>
        <Property name="IntegratorType"/>
        <Property name="IntegrationStepUnit"/>
        <Property name="InitialStepLength"/>
        <Property name="MinimumStepLength"/>
        <Property name="MaximumStepLength"/>
        <Property name="MaximumError"/>
        <Property name="Periodic"/>
        <Property name="Periods"/>
        <Property name="MapFactor"/>
        <Property name="Interpolation"/>
        <Property name="MeshRim"/>
      </PropertyGroup>
      <PropertyGroup label="Termination">
        <Property name="MaximumSteps"/>
        <Property name="MaximumStreamlineLength"/>
        <Property name="MaximumTime"/>
        <Property name="TerminalSpeed"/>
      </PropertyGroup>
      <PropertyGroup label="Output">
        <Property name="Record"/>
        <Property name="RecordEvery"/>
        <Property name="PunctureDirection"/>
        <Property name="MaximumPunctures"/>
        <Property name="SampleArrays"/>
        <Property name="ComputeVorticity"/>
      </PropertyGroup>
    </SourceProxy>
  </ProxyGroup>
  <ProxyGroup name="filters">
    <SourceProxy name="SluiceStreamTracer" label="Sluice Stream Tracer"
      class="vtkSluiceStreamTracer" base_proxygroup="sluice_internal" base_proxyname="StreamTracerBase">
      <Documentation short_help="Streamlines of a field that may be larger than memory.">
        Traces streamlines through a grid. Behind a Sluice Reader, it fetches only the blocks that they reach.
      </Documentation>
      <!-- Not an InputProperty, or a Python trace would miss what is changed in the widget. -->
      <ProxyProperty name="Source" label="Seed Type" command="SetSeedAlgorithm">
        <ProxyListDomain name="proxy_list">
          <Group name="seed_sources"/>
        </ProxyListDomain>
        <Documentation>How the seeds are placed.</Documentation>
      </ProxyProperty>
      <PropertyGroup label="Seeds">
        <Property name="Source"/>
      </PropertyGroup>
      <Hints>
        <Visibility replace_input="2"/>
        <ShowInMenu category="Sluice" icon=":/Sluice/StreamTracer.svg"/>
      </Hints>
    </SourceProxy>
    <SourceProxy name="SluiceStreamTracerWithCustomSource" label="Sluice Stream Tracer With Custom Source"
      class="vtkSluiceStreamTracer" base_proxygroup="sluice_internal" base_proxyname="StreamTracerBase">
      <Documentation short_help="Streamlines of a field that may be larger than memory.">
        Traces streamlines through a grid. Behind a Sluice Reader, it fetches only the blocks that they reach.
      </Documentation>
      <InputProperty name="Source" label="Seed Source" command="SetSourceConnection">
        @AnySource@
        <Documentation>Each of its points is a seed.</Documentation>
      </InputProperty>
      <Hints>
        <Visibility replace_input="2"/>
        <ShowInMenu category="Sluice" icon=":/Sluice/CustomSource.svg"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
