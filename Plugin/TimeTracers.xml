<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="SluicePathTracer" label="Sluice Path Tracer"
      class="vtkSluicePathTracer" base_proxygroup="sluice_internal" base_proxyname="TracerBase">
      <Documentation short_help="Pathlines through a series that may be larger than memory.">
        Moves particles through time, forward or backward, holding only a few steps at once.
      </Documentation>
      <InputProperty name="Source" label="Seed Source" command="SetSourceConnection" null_on_empty="1"
        panel_widget="input_selector">
        @AnySource@
        <Hints>
          <Optional/>
        </Hints>
        <Documentation>Each of its points is a seed. A point array ReleaseTime or Date says when it starts, and the others are copied to its line. With none, Seed Type places the seeds.</Documentation>
      </InputProperty>
      <ProxyProperty name="SeedType" label="Seed Type" command="SetSeedAlgorithm" null_on_empty="1">
        <ProxyListDomain name="proxy_list">
          <Group name="seed_sources"/>
        </ProxyListDomain>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="Source" value="null"/>
        </Hints>
        <Documentation>How the seeds are placed, if there is no Seed Source.</Documentation>
      </ProxyProperty>
      <DoubleVectorProperty name="TimestepValues" repeatable="1" information_only="1">
        <TimeStepsInformationHelper/>
      </DoubleVectorProperty>
      @Time@
      <IntVectorProperty name="ReleaseEvery" command="SetReleaseEvery" number_of_elements="1" default_values="0">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>Release the seeds again at every n-th step of the data. 0 releases them once.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Record" command="SetRecord" number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Lines"/>
          <Entry value="1" text="End Points"/>
          <Entry value="2" text="Punctures"/>
          <Entry value="3" text="Particles"/>
        </EnumerationDomain>
        <Documentation>Put out whole lines, where each ends, where it crosses a plane, or where it is at the animation's time.</Documentation>
      </IntVectorProperty>
      @Recording@
      <DoubleVectorProperty name="RecordInterval" command="SetRecordInterval" number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>Keep each line's points at this spacing in seconds, from its release. 0 keeps them by Record Every.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="HorizontalDiffusivity" command="SetHorizontalDiffusivity" number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>In m²/s.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="VerticalDiffusivity" command="SetVerticalDiffusivity" number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>In m²/s.</Documentation>
      </DoubleVectorProperty>
      <StringVectorProperty name="VerticalDiffusivityArray" command="SetVerticalDiffusivityArray"
        number_of_elements="1" default_values="" panel_widget="sluice_variable">
        <Documentation>A variable that gives the vertical diffusivity instead.</Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="RandomSeed" command="SetRandomSeed" number_of_elements="1" default_values="0" panel_visibility="advanced">
        <Documentation>Another number gives other random walks.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="SettlingVelocity" command="SetSettlingVelocity" number_of_elements="1" default_values="0">
        <Documentation>In m/s, downward. A negative one makes particles rise.</Documentation>
      </DoubleVectorProperty>
      <InputProperty name="AddedFlow" command="SetInputConnection" port_index="2" null_on_empty="1"
        panel_widget="input_selector">
        @AnySource@
        <Hints>
          <Optional/>
        </Hints>
        <Documentation>A second Sluice Reader, with a grid and times of its own, whose vector is added: a wind or a Stokes drift.</Documentation>
      </InputProperty>
      <DoubleVectorProperty name="AddedFlowFactor" command="SetAddedFlowFactor" number_of_elements="1" default_values="1">
        <Documentation>The weight of the added flow, as 0.03 for the windage of oil.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="MaximumAge" command="SetMaximumAge" number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>A particle's life, in seconds. 0 is no limit.</Documentation>
      </DoubleVectorProperty>
      @Integration@
      <PropertyGroup label="Integration">
        <Property name="IntegratorType"/>
        <Property name="MaximumError"/>
        <Property name="InvalidValues"/>
        <Property name="Periodic"/>
        <Property name="Periods"/>
        <Property name="MapFactor"/>
        <Property name="Interpolation"/>
        <Property name="MeshRim"/>
      </PropertyGroup>
      <PropertyGroup label="Seeds">
        <Property name="Source"/>
        <Property name="SeedType"/>
      </PropertyGroup>
      <PropertyGroup label="Drift">
        <Property name="HorizontalDiffusivity"/>
        <Property name="VerticalDiffusivity"/>
        <Property name="VerticalDiffusivityArray"/>
        <Property name="RandomSeed"/>
        <Property name="SettlingVelocity"/>
        <Property name="AddedFlow"/>
        <Property name="AddedFlowFactor"/>
        <Property name="MaximumAge"/>
      </PropertyGroup>
      <PropertyGroup label="Output">
        <Property name="ReleaseEvery"/>
        <Property name="Record"/>
        <Property name="RecordEvery"/>
        <Property name="RecordInterval"/>
        <Property name="PunctureDirection"/>
        <Property name="MaximumPunctures"/>
        <Property name="SampleArrays"/>
      </PropertyGroup>
      <Hints>
        <Visibility replace_input="2"/>
        <ShowInMenu category="Sluice" icon=":/Sluice/PathTracer.svg"/>
      </Hints>
    </SourceProxy>
    <SourceProxy name="SluiceFTLE" label="Sluice FTLE"
      class="vtkSluiceFTLE" base_proxygroup="sluice_internal" base_proxyname="TracerBase">
      <Documentation short_help="The finite-time Lyapunov exponent.">
        Computes how fast neighbouring particles separate between two times. Its ridges are barriers to transport.
      </Documentation>
      @Time@
      <IntVectorProperty name="Dimensions" command="SetDimensions"
        number_of_elements="3" default_values="0 0 0" panel_widget="sluice_automatic">
        <Hints>
          <Automatic from="Dimensions" labels="Auto x;Auto y;Auto z"/>
        </Hints>
        <Documentation>The lattice's points along each axis. Auto, or 0, is the input's.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Bounds" command="SetBounds"
        number_of_elements="6" default_values="0 -1 0 -1 0 -1" panel_widget="sluice_automatic">
        <Hints>
          <Automatic from="Bounds" labels="All x;All y;All z"/>
        </Hints>
        <Documentation>The lattice's box; on a globe, in longitude, latitude and z. In scripts 0, -1 is all of an axis.</Documentation>
      </DoubleVectorProperty>
      @Integration@
      <PropertyGroup label="Lattice">
        <Property name="Dimensions"/>
        <Property name="Bounds"/>
      </PropertyGroup>
      <PropertyGroup label="Integration">
        <Property name="IntegratorType"/>
        <Property name="MaximumError"/>
        <Property name="InvalidValues"/>
        <Property name="Periodic"/>
        <Property name="Periods"/>
        <Property name="MapFactor"/>
        <Property name="Interpolation"/>
        <Property name="MeshRim"/>
      </PropertyGroup>
      <Hints>
        <Visibility replace_input="1"/>
        <ShowInMenu category="Sluice" icon=":/Sluice/FTLE.svg"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
