package dev.headrace.cluster;

/**
 * The cluster format levels that a release can run at. A cluster writes only what its level in use allows, so a newer
 * release can be rolled in, and back, until that level is raised.
 */
public record FormatLevels(int lowest, int highest) {
    /** Those of this release. */
    public static final FormatLevels SUPPORTED = new FormatLevels(1, 1);

    public boolean includes(int level) {
        return level >= lowest && level <= highest;
    }
}
