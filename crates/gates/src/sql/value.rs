//! What an expression evaluates to.

use std::rc::Rc;

use super::code::Site;
use super::text::Text;

/// Further fields are known only as elements.
const MAX_FIELDS: usize = 32;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Nothing,
    Text(Text),
    Group(Rc<Group>),
    /// Something outside the function. Looking it up may take a parse, so that waits until it is needed.
    Outer(Rc<Outer>),
}

pub struct Outer {
    pub path: Vec<String>,
    pub is_called: bool,
    pub site: Site,
}

/// A list, a map or an object, with what is nested in it flattened.
#[derive(Clone, Default)]
pub struct Group {
    /// The elements in order, with spaces between them.
    pub joined: Text,
    /// Any one of them.
    pub element: Text,
    /// Any one key, or the first of any one pair. In a plain list, any one element.
    pub key: Text,
    pub fields: Vec<(Rc<str>, Text)>,
}

impl Group {
    pub fn of(element: &Text, site: Site) -> Self {
        Self::default().with(None, element, site)
    }

    pub fn with(mut self, key: Option<&str>, text: &Text, site: Site) -> Self {
        self.joined = self.joined.then(text, site).then(&Text::literal(" "), site);
        self.element = self.element.either(text.clone());
        self.key = self.key.either(if key.is_some() { Text::fixed() } else { text.clone() });
        if let Some(key) = key {
            self.fields.retain(|(name, _)| **name != *key);
            if self.fields.len() < MAX_FIELDS {
                self.fields.push((key.into(), text.clone()));
            }
        }
        self
    }

    pub fn extended(mut self, other: &Self, site: Site) -> Self {
        self.joined = self.joined.then(&other.joined, site);
        self.element = self.element.either(other.element.clone());
        self.key = self.key.either(other.key.clone());
        self
    }

    pub fn field(&self, key: &str) -> Option<&Text> {
        self.fields.iter().find(|(name, _)| **name == *key).map(|(_, text)| text)
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Self::Text(text)
    }
}

impl From<Group> for Value {
    fn from(group: Group) -> Self {
        Self::Group(Rc::new(group))
    }
}

impl Value {
    /// The value itself, or any one of its elements.
    pub fn element(&self) -> Text {
        match self {
            Self::Nothing => Text::default(),
            Self::Text(text) => text.clone(),
            Self::Group(group) => group.element.clone(),
            Self::Outer(outer) => Text::unknown(outer.site),
        }
    }

    pub fn key(&self) -> Text {
        match self {
            Self::Group(group) => group.key.clone(),
            _ => self.element(),
        }
    }

    /// What Python ranges over: of a dictionary, its keys.
    pub fn iterated(self, site: Site) -> Self {
        match &self {
            Self::Group(group) if !group.fields.is_empty() => Group::of(&group.key, site).into(),
            _ => self,
        }
    }

    /// The value as it would be written into a string.
    pub fn written(&self) -> Text {
        match self {
            Self::Group(group) => group.joined.clone(),
            _ => self.element(),
        }
    }

    pub fn member(&self, name: &str, site: Site) -> Self {
        match self {
            Self::Group(group) => group.field(name).unwrap_or(&group.element).clone().into(),
            Self::Text(text) if text.unknown.is_none() => Text::fixed().into(),
            _ => Text::unknown(site).into(),
        }
    }

    /// This value after `+`, `+=` or a builder's call has added `next`.
    pub fn plus(self, next: &Self, site: Site) -> Self {
        match (self, next) {
            (Self::Group(group), Self::Group(next)) => {
                Rc::unwrap_or_clone(group).extended(next, site).into()
            }
            (Self::Group(group), _) => {
                Rc::unwrap_or_clone(group).with(None, &next.element(), site).into()
            }
            (first, _) => first.element().then(&next.written(), site).into(),
        }
    }

    pub fn either(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, value) | (value, Self::Nothing) => value,
            (Self::Group(first), Self::Group(second)) => {
                let mut group = Rc::unwrap_or_clone(first);
                group.joined = group.joined.either(second.joined.clone());
                group.element = group.element.either(second.element.clone());
                group.key = group.key.either(second.key.clone());
                for (key, text) in &second.fields {
                    let has_room = group.fields.len() < MAX_FIELDS;
                    match group.fields.iter_mut().find(|(name, _)| name == key) {
                        Some((_, known)) => *known = known.clone().either(text.clone()),
                        None if has_room => group.fields.push((key.clone(), text.clone())),
                        None => {}
                    }
                }
                group.into()
            }
            (first, second) => first.written().either(second.written()).into(),
        }
    }
}
