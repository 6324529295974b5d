fn main() {
    cxx_build::CFG.include_prefix = "fanlight";
    cxx_build::bridge("src/bridge.rs").include("include").std("c++17").compile("fanlight_bridge");
    println!("cargo::rerun-if-changed=src/bridge.rs");
    println!("cargo::rerun-if-changed=include/fanlight/observer.hpp");
}
