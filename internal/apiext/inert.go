package apiext

// InertAnnotation marks an owner, such as a ReplicaSet, whose pods come from a
// storm. It is there for the scheduler to read, and no controller acts on it.
const InertAnnotation = "podstorm.io/inert"
