<IntVectorProperty name="InvalidValues" command="SetInvalidValues" number_of_elements="1" default_values="0">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Stop"/>
    <Entry value="1" text="Zero"/>
  </EnumerationDomain>
  <Documentation>In a cell with an invalid corner, stop, or take that corner as zero: a no-slip coast.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="IntegratorType" command="SetIntegratorType"
  number_of_elements="1" default_values="2" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Runge-Kutta 2"/>
    <Entry value="1" text="Runge-Kutta 4"/>
    <Entry value="2" text="Runge-Kutta 4-5"/>
  </EnumerationDomain>
  <Documentation>Runge-Kutta 4-5 adapts its step to the error.</Documentation>
</IntVectorProperty>
<DoubleVectorProperty name="MaximumError" command="SetMaximumError"
  number_of_elements="1" default_values="1e-6" panel_visibility="advanced">
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="IntegratorType" value="2"/>
  </Hints>
  <Documentation>The error allowed in one adaptive step.</Documentation>
</DoubleVectorProperty>
<IntVectorProperty name="Periodic" command="SetPeriodic"
  number_of_elements="3" default_values="0 0 0" panel_widget="sluice_axes">
  <Documentation>The axes that wrap around. A global longitude always does.</Documentation>
</IntVectorProperty>
<DoubleVectorProperty name="Periods" command="SetPeriods"
  number_of_elements="3" default_values="0 0 0" panel_visibility="advanced">
  <Documentation>The period along each periodic axis. 0 tells it from the data.</Documentation>
</DoubleVectorProperty>
<IntVectorProperty name="MapFactor" command="SetMapFactor"
  number_of_elements="1" default_values="1" panel_visibility="advanced">
  <BooleanDomain name="bool"/>
  <Documentation>On a projected grid, particles cover true distances. Off, the map counts as flat.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="Interpolation" command="SetInterpolation"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Auto"/>
    <Entry value="1" text="Linear"/>
  </EnumerationDomain>
  <Documentation>Auto interpolates a staggered vector by its fluxes, so that coasts hold, and any other linearly.</Documentation>
</IntVectorProperty>
<IntVectorProperty name="MeshRim" command="SetMeshRim"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Auto"/>
    <Entry value="1" text="Closed"/>
    <Entry value="2" text="Open"/>
  </EnumerationDomain>
  <Documentation>Whether particles leave a mesh file's mesh at its rim, or slide along that. Auto opens it where the model's own flow passes through.</Documentation>
</IntVectorProperty>
