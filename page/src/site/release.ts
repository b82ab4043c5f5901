// The build of the site says what is in this release.

/** A pack is one file to download. Its path is from the site's own folder. */
export interface Pack {
  file: string;
  size: number;
}

export interface Library extends Pack {
  title: string;
  needs: string[];
  /** Importing one of these modules calls for the library. */
  modules: string[];
}

export interface Release {
  core: Record<"runtime" | "python" | "oddly", Pack>;
  /** Each library is listed under the name that imports it. */
  libraries: Record<string, Library>;
  /** This is the path of the wheel that installs Oddly. */
  wheel: string;
  /** This JSON has the guide, and the outline and the results of the first example. */
  prepared: string;
}

declare const RELEASE: Release;
export const release = RELEASE;
