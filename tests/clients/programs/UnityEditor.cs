// Stand-ins for the parts of Unity's editor that the package uses. The project is the working folder.

using System.IO;
using System.Linq;

namespace UnityEditor
{
    public static class AssetDatabase
    {
        public static string GUIDToAssetPath(string guid) => Directory
            .GetFiles("Packages", "*.meta", SearchOption.AllDirectories)
            .Where(meta => File.ReadAllText(meta).Contains("guid: " + guid))
            .Select(meta => Path.ChangeExtension(meta, null)).FirstOrDefault() ?? "";
    }
}

namespace UnityEditor.Build
{
    public interface IUnityLinkerProcessor
    {
        int callbackOrder { get; }

        string GenerateAdditionalLinkXmlFile(
            Reporting.BuildReport report, UnityLinker.UnityLinkerBuildPipelineData data);
    }
}

namespace UnityEditor.Build.Reporting
{
    public sealed class BuildReport { }
}

namespace UnityEditor.UnityLinker
{
    public sealed class UnityLinkerBuildPipelineData { }
}

namespace UnityEditor.Compilation
{
    public enum AssembliesType { Editor, Player, PlayerWithoutTestAssemblies }

    public class Assembly
    {
        public string name { get; set; }
        public string[] sourceFiles { get; set; }
    }

    public static class CompilationPipeline
    {
        // Each folder in Assets stands for an assembly definition.
        public static Assembly[] GetAssemblies(AssembliesType type) => Directory.GetDirectories("Assets")
            .Select(folder => new Assembly { name = Path.GetFileName(folder), sourceFiles = new[] { folder } })
            .ToArray();
    }
}
