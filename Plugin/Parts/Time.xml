<DoubleVectorProperty name="StartTime" command="SetStartTime"
  number_of_elements="1" default_values="-1e30" panel_widget="sluice_times">
  <Documentation>Pick a step, or type a date or a time value. In scripts -1e30 is its first, and 1e30 its last.</Documentation>
</DoubleVectorProperty>
<DoubleVectorProperty name="EndTime" command="SetEndTime"
  number_of_elements="1" default_values="1e30" panel_widget="sluice_times">
  <Documentation>As Start Time. If it is the earlier, particles go backward.</Documentation>
</DoubleVectorProperty>
<DoubleVectorProperty name="TimeStep" command="SetTimeStep" number_of_elements="1" default_values="0">
  <Documentation>The duration of a step: in seconds, if the data has units. 0 adapts it.</Documentation>
</DoubleVectorProperty>
<StringVectorProperty name="TimeUnit" command="SetTimeUnit"
  number_of_elements="1" default_values="" panel_visibility="advanced">
  <Documentation>The unit of the time values, such as "hours", for files that do not tell it.</Documentation>
</StringVectorProperty>
<IntVectorProperty name="Fetching" command="SetFetching"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Auto"/>
    <Entry value="1" text="Collective"/>
    <Entry value="2" text="On Demand"/>
  </EnumerationDomain>
  <Documentation>Read the blocks of several steps ahead and in one go, or each when it is reached.</Documentation>
</IntVectorProperty>
<PropertyGroup label="Time">
  <Property name="StartTime"/>
  <Property name="EndTime"/>
  <Property name="TimeStep"/>
  <Property name="TimeUnit"/>
  <Property name="Fetching"/>
</PropertyGroup>
