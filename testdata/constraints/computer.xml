<instance>
  <presentation format="XCSP 2.1"/>
  <domains>
    <domain name="flag">0 1</domain>
    <domain name="count">0..2</domain>
  </domains>
  <variables>
    <variable name="fans" domain="count"/>
    <variable name="heat" domain="count"/>
  </variables>
  <relations>
    <relation name="cools" arity="2" semantics="supports">0 0|1 0|1 1|2 0|2 1|2 2</relation>
    <relation name="cold" arity="1" semantics="conflicts">0</relation>
  </relations>
  <constraints>
    <constraint name="enough" scope="fans heat" reference="cools"/>
    <constraint name="warm" scope="heat" reference="cold"/>
  </constraints>
</instance>
