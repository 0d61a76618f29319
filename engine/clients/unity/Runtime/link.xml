<!-- What Mimic reads only by reflection, and so what code stripping would remove. Unity ignores a link.xml inside a
     package, so Editor/MimicLinkerProcessor.cs hands it this one, with the game's own assemblies added. -->
<linker>
  <assembly fullname="Mimic" ignoreIfMissing="1">
    <type fullname="Mimic.MimicIgnoreAttribute" preserve="all" />
  </assembly>
  <assembly fullname="UnityEngine.CoreModule">
    <type fullname="UnityEngine.SerializeField" preserve="all" />
    <type fullname="UnityEngine.SerializeReference" preserve="all" />
    <type fullname="UnityEngine.Object">
      <method name="get_name" />
    </type>
    <type fullname="UnityEngine.Behaviour">
      <method name="get_enabled" />
    </type>
    <type fullname="UnityEngine.Component">
      <method name="get_transform" />
      <method signature="UnityEngine.Component GetComponent(System.String)" />
    </type>
    <type fullname="UnityEngine.GameObject">
      <method name="get_transform" />
      <method signature="UnityEngine.Component GetComponent(System.String)" />
    </type>
    <type fullname="UnityEngine.Transform">
      <method name="get_position" />
      <method name="get_eulerAngles" />
    </type>
    <!-- These have properties where other vectors have fields. -->
    <type fullname="UnityEngine.Vector2Int" preserve="all" required="0" />
    <type fullname="UnityEngine.Vector3Int" preserve="all" required="0" />
    <type fullname="UnityEngine.Rect" preserve="all" required="0" />
    <type fullname="UnityEngine.RectInt" preserve="all" required="0" />
    <type fullname="UnityEngine.Bounds" preserve="all" required="0" />
    <type fullname="UnityEngine.BoundsInt" preserve="all" required="0" />
    <type fullname="UnityEngine.LayerMask" preserve="all" required="0" />
    <type fullname="UnityEngine.Ray" preserve="all" required="0" />
    <type fullname="UnityEngine.Plane" preserve="all" required="0" />
  </assembly>
  <!-- A game that has none of these does not get them. Unity 6 calls a body's velocity linearVelocity. -->
  <assembly fullname="UnityEngine.PhysicsModule" ignoreIfMissing="1" ignoreIfUnreferenced="1">
    <type fullname="UnityEngine.Rigidbody" preserve="all" required="0" />
    <type fullname="UnityEngine.CharacterController" preserve="all" required="0" />
    <type fullname="UnityEngine.Collider" required="0">
      <method name="get_enabled" />
    </type>
  </assembly>
  <assembly fullname="UnityEngine.Physics2DModule" ignoreIfMissing="1" ignoreIfUnreferenced="1">
    <type fullname="UnityEngine.Rigidbody2D" preserve="all" required="0" />
  </assembly>
  <assembly fullname="UnityEngine.AIModule" ignoreIfMissing="1" ignoreIfUnreferenced="1">
    <type fullname="UnityEngine.AI.NavMeshAgent" preserve="all" required="0" />
  </assembly>
</linker>
